nodes: [{name: a, count: 4, resources: {cpu: 2, memory: 4g}}]
deployments: [&web {name: web, replicas: 8, resources: {cpu: 1}}]
events:
  - {at: 1m, deploy: {<<: *web, env: {V: 2}, update: {min_healthy: 3m, max_surge: 2}}}
  - {at: 90s, expect: {running: {web: 8}}}
  - {at: 100s, join: [{name: late, resources: {cpu: 4, memory: 4g}}]}
  - {at: 2m, expect: {most_running: {web: 10}}}
