nodes:
  - {name: small, count: 2, labels: {rack: a}, resources: {cpu: 2, memory: 8g}}
deployments:
  - {name: web, replicas: 2, resources: {cpu: 1}, max_per: {rack: 2, node: 1}, update: {max_surge: 0, max_unavailable: 1}}
events:
  - {at: 1m, join: [{name: large, count: 2, labels: {rack: a}, resources: {cpu: 16, memory: 8g}}]}
  - {at: 2m, rebalance: {}}
  - {at: 4m, expect: {running: {web: 2}, moves: 2, events: {pod_pending: 0}}}
