nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [&web {name: web, replicas: 3, update: {auto_revert: false}}]
events:
  - {at: 1m, crash: {deployment: web, version: 2, after: 0s}, deploy: {<<: *web, env: {V: 2}}}
  - {at: 5m, expect: {version: {web: 2}, least_running: {web: 3}, events: {update_failed: 1, pod_placed: 4}}}
  - {at: 6m, kill: n-2}
  # Had the replacement been of version 2, it would not run.
  - {at: 8m, expect: {running: {web: 3}}}
  - {at: 9m, rollback: web}
  - {at: 10m, expect: {version: {web: 1}, events: {pod_placed: 5}}}
