nodes: [{name: n, count: 2, resources: {cpu: 2, memory: 8g}}]
deployments:
  - {name: web, priority: 90, replicas: 2, resources: {cpu: 1}, node_preference: n-1}
  - {name: filler, replicas: 2, priority: 1, resources: {cpu: 1}}
events:
  - {at: 1m, drain: n-1}
  - {at: 5m, expect: {scheduling: {n-1: drained}, running: {web: 2, filler: 0}, least_running: {web: 2}}}
