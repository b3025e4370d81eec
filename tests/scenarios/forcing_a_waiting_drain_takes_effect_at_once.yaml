nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web}]
events:
  - {at: 1m, drain: n}
  - {at: 2m, drain: {node: n, force: true}}
  - {at: 125s, expect: {scheduling: {n: drained}, pending: {web: 1}}}
