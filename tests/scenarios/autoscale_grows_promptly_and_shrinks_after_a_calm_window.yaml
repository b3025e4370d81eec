nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: web, resources: {cpu: 1}, limits: {cpu: none}, autoscale: {min: 2, max: 10, cpu: 70%}}]
events:
  - {at: 0s, load: {name: web, cpu: 1.5}}  # 75%, which is within the band.
  - {at: 5m, expect: {replicas: {web: 2}, events: {deployment_scaled: 0}}, load: {name: web, cpu: 4.2}}
  - {at: 5m25s, expect: {running: {web: 6}}}
  - {at: 10m, load: {name: web, cpu: 2}}
  - {at: 15m, expect: {replicas: {web: 6}}}
  - {at: 15m20s, expect: {replicas: {web: 3}}, load: {name: web, cpu: 100}}
  - {at: 18m, expect: {replicas: {web: 10}}, load: {name: web, cpu: 0}}
  - {at: 1h, expect: {running: {web: 2}, events: {deployment_scaled: 4}}}
