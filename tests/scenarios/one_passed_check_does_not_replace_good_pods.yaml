nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 2, env: {V: good}, update: {min_healthy: 0}}]
events:
  - {at: 30s, crash: {deployment: web, version: 2, after: 40s, failing_checks: true}}
  - {at: 1m, deploy: {name: web, replicas: 2, env: {V: buggy}, update: {min_healthy: 0}}}
  - {at: 20m, expect: {version: {web: 1}, least_running: {web: 2}}}
