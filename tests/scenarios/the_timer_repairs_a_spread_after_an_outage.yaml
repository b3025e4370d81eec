nodes:
  - {name: a, count: 2, labels: {rack: a}, resources: {cpu: 8, memory: 8g}}
  - {name: b, count: 2, labels: {rack: b}, resources: {cpu: 8, memory: 8g}}
  - {name: c, count: 2, labels: {rack: c}, resources: {cpu: 8, memory: 8g}}
deployments: [{name: web, replicas: 6, resources: {cpu: 1}, spreads: [{attribute: rack}]}]
events:
  - {at: 1m, kill: {rack: a}}
  - {at: 3m, expect: {spread: {web: {rack: [3, 3]}}}}
  - {at: 4m, revive: {rack: a}}
  - {at: 3h, expect: {spread: {web: {rack: [2, 2, 2], node: [1, 1, 1, 1, 1, 1]}}, moves: 2}}
