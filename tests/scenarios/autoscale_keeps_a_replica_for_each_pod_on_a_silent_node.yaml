nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
config: {liveness: {dead_after: 1h}}
deployments: [{name: web, replicas: 6, resources: {cpu: 1}, autoscale: {max: 6, cpu: 70%}}]
events:
  - {at: 0s, load: {name: web, cpu: 4.2}}
  - {at: 1m, expect: {pods_on: {n-1: 2}}, disconnect: n-1, load: {name: web, cpu: 0.6}}
  - {at: 7m, expect: {replicas: {web: 3}}}
