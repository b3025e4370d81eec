nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
start_time: 2m  # Meanwhile a pod uses all that it requests.
deployments:
  - {name: calm, replicas: 2, resources: {cpu: 1}, autoscale: {max: 6, cpu: 50%}}
  - {name: busy, resources: {cpu: 1}, autoscale: {max: 6, cpu: 50%, warm_up: 3m}}
  - {name: unmeasured, replicas: 3, resources: {cpu: 1}, autoscale: {max: 6, cpu: 50%}}
events:
  - {at: 0s, load: {name: calm, cpu: 1}}
  - {at: 0s, load: {name: busy, cpu: 1}}
  - {at: 5m, expect: {events: {deployment_scaled: 0}}}
  - {at: 1h, expect: {replicas: {calm: 2, busy: 2, unmeasured: 3}, events: {deployment_scaled: 1}}}
