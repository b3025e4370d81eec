nodes:
  - {name: n, count: 8, resources: {cpu: 4, memory: 8g}}
  - {name: held, pool: held, resources: {cpu: 1, memory: 8g}}
deployments:
  - &web {name: web, replicas: 8, resources: {cpu: 4}, update: {max_unavailable: 2}}
  - {name: db, node_pool: held, volumes: [{name: data}]}
events:
  - {at: 30s, drain: held}
  - {at: 1m, deploy: {<<: *web, env: {V: 2}}}
  - {at: 5m, expect: {running: {web: 8, db: 1}, least_running: {web: 6}, most_running: {web: 8}, events: {update_completed: 1}}}
