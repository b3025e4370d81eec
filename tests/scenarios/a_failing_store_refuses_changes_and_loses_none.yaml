nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 3}]
events:
  - {at: 1m, fail_store: 3m, kill: n-1}
  - {at: 2m, scale: {name: web, replicas: 9}}
  - {at: 3m30s, expect: {status: {n-1: Ready}, running: {web: 2}}}
  - {at: 5m, expect: {status: {n-1: Dead}, running: {web: 3}}}
