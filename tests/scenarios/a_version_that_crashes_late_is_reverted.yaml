nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 6, resources: {cpu: 1}}, {name: solo}]
events:
  - {at: 1m, crash: {deployment: web, version: 2, after: 20s}}
  - {at: 1m, crash: {deployment: solo, version: 2, after: 20s}}
  # The single replica's update has completed by the time of its third crash.
  - {at: 1m, deploy: [{name: web, replicas: 6, env: {V: 2}, resources: {cpu: 1}}, {name: solo, env: {V: 2}}]}
  - {at: 10m, expect: {version: {web: 1, solo: 1}, running: {web: 6, solo: 1}, events: {update_failed: 2}}}
