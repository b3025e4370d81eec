nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: web, replicas: 3}]
events:
  - {at: 1m, deploy: {name: web, resources: {cpu: 1}, autoscale: {max: 5, cpu: 70%}}}
  - {at: 5m, expect: {running: {web: 3}}, rollback: web}
  - {at: 10m, scale: {name: web, replicas: 8}}
  - {at: 11m, expect: {running: {web: 8}}}
