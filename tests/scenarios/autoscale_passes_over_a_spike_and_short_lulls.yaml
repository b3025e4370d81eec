nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: web, replicas: 4, resources: {cpu: 1}, autoscale: {max: 20, cpu: 70%}}]
events:
  - {at: 0s, load: {name: web, cpu: 2.8}}
  - {at: 2m, load: {name: web, cpu: 4}}
  - {at: 2m12s, load: {name: web, cpu: 0.1}}
  - {at: 6m, load: {name: web, cpu: 2.8}}
  - {at: 6m12s, load: {name: web, cpu: 0.1}}
  - {at: 10m, load: {name: web, cpu: 2.8}}
  - {at: 20m, expect: {events: {deployment_scaled: 0}}}
