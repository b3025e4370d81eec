nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, resources: {cpu: 1}, update: {canary: 1}}]
events:
  - {at: 1m, deploy: {name: web, resources: {cpu: 1}, update: {canary: 1}, env: {V: 2}}}
  - {at: 3m, kill: n-1}
  # The old version runs again, with a new canary beside it.
  - {at: 20m, expect: {running: {web: 2}, events: {update_promoted: 0, pod_placed: 4}}}
