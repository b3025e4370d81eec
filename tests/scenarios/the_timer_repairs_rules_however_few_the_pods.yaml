nodes: [{name: n, count: 4, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 3}]
events:
  - {at: 1m, break: [n-1, n-2, n-3]}
  - {at: 80s, mend: [n-1, n-2, n-3]}
  - {at: 4m, expect: {pods_on: {n-4: 3}}}
  - {at: 30m, expect: {spread: {web: {node: [1, 1, 1]}}}}
