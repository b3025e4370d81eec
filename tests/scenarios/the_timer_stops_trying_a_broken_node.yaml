nodes: [{name: a, count: 2, resources: {cpu: 4, memory: 8g}}, {name: big, resources: {cpu: 64, memory: 256g}}]
deployments: [{name: web, replicas: 7, resources: {cpu: 1}}]
events:
  - {at: 0s, break: big}
  - {at: 5h, expect: {running: {web: 7}, events: {move_given_up: 1}}}
