nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: ring, gang: true, replicas: 2, resources: {cpu: 4}}]
events:
  - {at: 1m, drain: n-1}
  - {at: 2m, expect: {running: {ring: 2}, scheduling: {n-1: draining}, events: {move_blocked: 1}}}
  - {at: 3m, join: [{name: spare, resources: {cpu: 4, memory: 8g}}]}
  - {at: 4m, expect: {running: {ring: 2}, scheduling: {n-1: drained}, events: {pod_placed: 4}}}
