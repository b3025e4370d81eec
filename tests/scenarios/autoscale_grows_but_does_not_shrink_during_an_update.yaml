nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments:
  - &web {name: web, replicas: 4, resources: {cpu: 1}, update: {canary: 1}, autoscale: {max: 6, cpu: 50%}}
events:
  - {at: 0s, load: {name: web, cpu: 2}}
  - {at: 1m, deploy: {<<: *web, env: {V: 2}}, load: {name: web, cpu: 0.5}}
  - {at: 20m, expect: {replicas: {web: 4}}, load: {name: web, cpu: 5}}
  - {at: 21m, expect: {replicas: {web: 6}}, load: {name: web, cpu: 0.5}, promote: web}
  - {at: 40m, expect: {running: {web: 1}, version: {web: 2}}}
