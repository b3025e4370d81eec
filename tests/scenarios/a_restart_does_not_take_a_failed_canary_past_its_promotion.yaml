nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 3, update: {canary: 1, auto_revert: false}}]
events:
  - {at: 1m, crash: {deployment: web, version: 2, after: 0s}}
  - {at: 1m, deploy: {name: web, replicas: 3, update: {canary: 1, auto_revert: false}, env: {V: 2}}}
  - {at: 5m, expect: {running: {web: 3}, events: {update_failed: 1}}}
  - {at: 6m, restart: web}
  - {at: 30m, expect: {running: {web: 4}, events: {update_completed: 0}}}
