nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 4, update: {min_healthy: 1m}}]
events:
  - {at: 5m, deploy: {name: web, replicas: 4, update: {min_healthy: 1m}, env: {V: 2}}}
  - {at: 6m30s, deploy: {name: web, replicas: 4, update: {min_healthy: 1m}, env: {V: 3}, after: migrate}}
  # Four first pods, one of version 2 that has arrived, and one that was on its way.
  - {at: 30m, expect: {running: {web: 4}, events: {pod_placed: 6}}}
