nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: web, resources: {cpu: 1}, autoscale: {min: 2, max: 20, cpu: 50%}}]
events:
  - {at: 0s, load: {name: web, cpu: 6}}
  - {at: 1m, expect: {replicas: {web: 4}}}
  - {at: 5m, expect: {replicas: {web: 12}}}
  - {at: 1h, expect: {most_running: {web: 12}, events: {deployment_scaled: 3}}}
