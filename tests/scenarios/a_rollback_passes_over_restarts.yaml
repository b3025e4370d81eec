nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, env: {V: good}}]
events:
  - {at: 1m, deploy: {name: web, env: {V: buggy}}}
  # More restarts than versions are kept.
  - {at: 2m, restart: web}
  - {at: 3m, restart: web}
  - {at: 4m, restart: web}
  - {at: 5m, restart: web}
  - {at: 6m, restart: web}
  - {at: 7m, restart: web}
  - {at: 8m, restart: web}
  - {at: 9m, restart: web}
  - {at: 10m, restart: web}
  - {at: 11m, restart: web}
  - {at: 12m, restart: web}
  - {at: 13m, restart: web}
  - {at: 15m, rollback: web}
  - {at: 16m, expect: {version: {web: 1}, running: {web: 1}}}
