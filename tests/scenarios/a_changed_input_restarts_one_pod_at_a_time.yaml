nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 4}]
events:
  - {at: 1m, change_input: web}
  - {at: 3m, expect: {running: {web: 4}, least_running: {web: 3}, events: {pod_restarting: 4, pod_crashed: 0}}}
