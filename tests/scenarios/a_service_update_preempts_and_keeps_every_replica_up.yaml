nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments:
  - {name: web, priority: 90, resources: {cpu: 1}}
  - {name: filler, replicas: 7, priority: 1, resources: {cpu: 1}}
events:
  - {at: 1m, deploy: {name: web, priority: 90, resources: {cpu: 2}}}
  - at: 20m
    expect: {version: {web: 2}, running: {web: 1, filler: 6}, least_running: {web: 1}, events: {pod_preempted: 2, update_failed: 0}}
