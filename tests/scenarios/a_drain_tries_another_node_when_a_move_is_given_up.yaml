nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web}]
events:
  - {at: 1m, break: n-2, drain: n-1}
  - {at: 2m, expect: {pods_on: {n-3: 1}, least_running: {web: 1}, events: {move_given_up: 1}, moves: 1}}
