# The load swings between what three pods and what six can carry. The count rises to meet its peaks, and stays.
nodes: [{name: n, count: 3, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: web, replicas: 4, resources: {cpu: 1}, autoscale: {max: 20, cpu: 70%}}]
events:
  - {at: 0s, load: {name: web, cpu: 2.8, noise: 35%}}
  - {at: 12h, expect: {least_running: {web: 4}, replicas: {web: 5}, events: {deployment_scaled: 1}}}
