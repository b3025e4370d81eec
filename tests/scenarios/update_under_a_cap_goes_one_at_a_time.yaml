nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [&web {name: web, replicas: 3, max_per: {node: 1}}]
events:
  - {at: 1m, deploy: {<<: *web, env: {V: 2}}}
  - {at: 3m, expect: {running: {web: 3}, least_running: {web: 2}, most_running: {web: 3}, events: {update_completed: 1}}}
