nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments: [&web {name: web, resources: {cpu: 1}, autoscale: {min: 2, max: 10, cpu: 50%}}]
events:
  - {at: 0s, load: {name: web, cpu: 2}}
  - {at: 2m, expect: {replicas: {web: 4}}, deploy: *web, scale: {name: web, replicas: 9}}
  - {at: 3m, deploy: {<<: *web, env: {V: 2}}}
  - {at: 10m, stop: web}
  - {at: 30m, start: web}
  - {at: 40m, expect: {running: {web: 4}, events: {deployment_scaled: 1}}}
  - {at: 41m, deploy: {<<: *web, autoscale: {max: 3, cpu: 50%}}, expect: {replicas: {web: 3}}}
  - {at: 50m, deploy: {name: web, resources: {cpu: 1}}}
  - {at: 1h, expect: {running: {web: 1}}}
