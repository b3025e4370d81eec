nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 3}]
events:
  - {at: 100s, kill: n-1}
  - {at: 110s, restart_server: 5m}
  - {at: 430s, expect: {status: {n-1: Ready, n-2: Ready}, running: {web: 2}}}
  - {at: 480s, expect: {status: {n-1: Dead, n-2: Ready}, running: {web: 3}, events: {pod_placed: 4}}}
