nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
config: {projects: {default: {quota: {cpu: 3}}}}
deployments: [{name: web, replicas: 3, resources: {cpu: 1}, autoscale: {max: 100, cpu: 50%}}]
events:
  - {at: 0s, load: {name: web, cpu: 50}}
  - {at: 1h, expect: {most_running: {web: 3}, pending: {web: 3}}, load: {name: web, cpu: 1}}
  - {at: 66m, expect: {running: {web: 2}, pending: {web: 0}}}
