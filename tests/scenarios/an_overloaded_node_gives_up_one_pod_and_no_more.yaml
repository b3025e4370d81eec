nodes: [{name: a, resources: {cpu: 8, memory: 16g}}]
deployments: [{name: web, replicas: 7, resources: {cpu: 1}}]
events:
  - {at: 1m, join: [{name: b, resources: {cpu: 8, memory: 16g}}]}
  - {at: 6m, expect: {moves: 1, pods_on: {a: 6, b: 1}}}
  - {at: 6h, expect: {moves: 1, events: {pod_placed: 8}, least_running: {web: 7}}}
