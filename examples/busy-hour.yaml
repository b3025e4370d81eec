# An hour in which the load on an autoscaled service trebles, and then falls away.
nodes: [{name: worker, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments:
  - {name: web, resources: {cpu: 0.5}, limits: {cpu: 2}, autoscale: {min: 2, max: 10, cpu: 70%}}
events:
  - {at: 0s, load: {deployment: web, cpu: 0.7}}
  - {at: 10m, load: {deployment: web, cpu: 2.1}}
  - {at: 20m, load: {deployment: web, cpu: 2.1, noise: 10%}}
  - {at: 40m, load: {deployment: web, cpu: 0.9}}
until: 1h
