nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, env: {V: 1}}]
events:
  - {at: 1m, deploy: {name: web, env: {V: 2}, resources: {cpu: 6}}}
  - {at: 2m, restart_server: 1h}
  - {at: 63m, join: [{name: big, resources: {cpu: 8, memory: 8g}}]}
  - {at: 65m, expect: {version: {web: 2}, events: {update_failed: 0, update_completed: 1}}}
