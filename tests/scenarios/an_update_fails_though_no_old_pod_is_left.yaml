nodes: [{name: a, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, resources: {cpu: 1}}]
events:
  - {at: 1m, deploy: {name: web, resources: {cpu: 40}}}
  - {at: 2m, kill: a-1}
  - {at: 15m, expect: {version: {web: 1}, running: {web: 1}, events: {update_failed: 1}}}
