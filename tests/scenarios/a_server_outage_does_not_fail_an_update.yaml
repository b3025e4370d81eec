nodes: [{name: a, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web}]
events:
  - {at: 1m, deploy: {name: web, env: {V: 2}}}
  - {at: 65s, restart_server: 15m, disconnect: a-2}
  - {at: 16m15s, reconnect: a-2}
  - {at: 17m, expect: {version: {web: 2}, events: {update_failed: 0, update_completed: 1}}}
