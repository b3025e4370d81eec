nodes: [{name: n, count: 4, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 3, resources: {cpu: 1}, update: {canary: 1}}]
events:
  - {at: 1m, deploy: {name: web, replicas: 3, resources: {cpu: 1}, update: {canary: 1}, env: {V: new}}}
  - {at: 2m, expect: {running: {web: 4}}}
  - {at: 3m, kill: n-4}
  # Long past the deadline of a move.
  - {at: 60m, expect: {running: {web: 4}, events: {update_promoted: 0, update_failed: 0}}}
  - {at: 61m, promote: web}
  - {at: 65m, expect: {running: {web: 3}, version: {web: 2}, events: {update_promoted: 1, update_failed: 0}}}
