nodes: [{name: n, count: 2, resources: {cpu: 2, memory: 8g}}]
deployments: [{name: web, replicas: 2, resources: {cpu: 2}}]
events:
  - {at: 1m, drain: n-1, migrate: {deployment: web, replica: 1, target: n-1}}
  - {at: 1h, expect: {running: {web: 2}, scheduling: {n-1: draining}, events: {move_blocked: 1, pod_placed: 2}}}
  - {at: 1h, drain: {node: n-1, deadline: 1m}}
  - {at: 1h50s, expect: {running: {web: 2}}}
  - {at: 1h2m, expect: {running: {web: 1}, pending: {web: 1}, scheduling: {n-1: drained}}}
