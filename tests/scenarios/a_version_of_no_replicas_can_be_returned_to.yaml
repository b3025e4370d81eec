nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 0, env: {V: 1}}]
events:
  - {at: 1m, deploy: {name: web, replicas: 1, env: {V: 2}}}
  - {at: 2m, rollback: web}
  - {at: 3m, expect: {version: {web: 1}, running: {web: 1}}}
