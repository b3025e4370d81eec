nodes: [{name: n, count: 2, labels: {rack: r}, resources: {cpu: 1, memory: 8g}}]
deployments:
  - {name: cache, gang: true, priority: 10, replicas: 2, resources: {cpu: 1}}
  - {name: web, priority: 90, resources: {cpu: 1}, neighbours: [{near: cache, attribute: rack}]}
events:
  - {at: 5m, expect: {running: {cache: 2, web: 0}, events: {pod_preempted: 0}}}
