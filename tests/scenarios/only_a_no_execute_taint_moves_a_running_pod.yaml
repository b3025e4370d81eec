nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments:
  - {name: web, node_preference: n-1}
  - {name: tough, node_preference: n-1, tolerations: [team]}
events:
  - {at: 1m, label: {node: n-1, labels: {taint.team: a}}}
  - {at: 1m, scale: {name: web, replicas: 2}}
  - {at: 2m, expect: {pods_on: {n-1: 2, n-2: 1}}}
  - {at: 2m, label: {node: n-1, labels: {"taint.team:NoExecute": a}}}
  - {at: 4m, expect: {pods_on: {n-1: 1, n-2: 2}, running: {web: 2, tough: 1}}}
