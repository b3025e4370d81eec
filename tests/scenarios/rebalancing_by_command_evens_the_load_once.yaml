nodes: [{name: a, resources: {cpu: 16, memory: 8g}}]
deployments: [{name: web, replicas: 12, resources: {cpu: 1}}]
config: {scheduling: {rebalance_interval_seconds: 0}}
events:
  - {at: 1m, join: [{name: b, count: 2, resources: {cpu: 16, memory: 8g}}]}
  - {at: 2m, rebalance: {}}
  - {at: 10m, expect: {spread: {web: {node: [4, 4, 4]}}, moves: 8, least_running: {web: 12}, most_running: {web: 13}}}
  - {at: 11m, rebalance: {}}
  - {at: 20m, expect: {moves: 8}}
