nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: web, replicas: 6, resources: {cpu: 1}, autoscale: {max: 10, cpu: 70%}}]
events:
  - {at: 0s, load: {name: web, cpu: 1}}
  - {at: 5m, restart_server: 10m}
  - {at: 19m50s, expect: {running: {web: 6}}}
  - {at: 21m, expect: {running: {web: 2}, events: {deployment_scaled: 1}}}
