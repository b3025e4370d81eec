nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 6, resources: {cpu: 1}}]
events:
  - {at: 100s, kill: n-1}
  - {at: 129s, expect: {status: {n-1: Ready}}}
  - {at: 130s, expect: {status: {n-1: NotReady}, running: {web: 4}, pending: {web: 0}}}
  - {at: 159s, expect: {status: {n-1: NotReady}, events: {pod_placed: 6}}}
  - {at: 160s, expect: {status: {n-1: Dead}, events: {pod_placed: 8}}}
  - {at: 165s, expect: {running: {web: 6}, pods_on: {n-2: 3, n-3: 3}}}
  - {at: 200s, disconnect: n-2}
  - {at: 240s, expect: {status: {n-2: NotReady}}}
  - {at: 245s, reconnect: n-2}
  - {at: 280s, expect: {status: {n-2: Ready}, pods_on: {n-2: 3}, events: {pod_placed: 8, node_dead: 1}, moves: 0}}
