nodes: [{name: n, count: 4, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 6, resources: {cpu: 1}}]
events:
  - {at: 1m, set: {scheduler: binpack}}
  - {at: 20m, expect: {moves: 0}}
  - {at: 21m, rebalance: {}}
  - {at: 30m, expect: {spread: {web: {node: [4, 2]}}, moves: 2, least_running: {web: 6}}}
