nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 3, resources: {cpu: 1}}]
events:
  - {at: 1m, deploy: {name: web, replicas: 3, resources: {cpu: 5}}}
  - {at: 10m, expect: {version: {web: 2}, events: {update_failed: 0, move_blocked: 3}}}
  - {at: 12m, expect: {version: {web: 1}, least_running: {web: 3}, events: {update_failed: 1, pod_placed: 3}}}
