nodes:
  - {name: a, count: 4, labels: {rack: a}, resources: {cpu: 8, memory: 8g}}
  - {name: b, labels: {rack: b}, resources: {cpu: 8, memory: 8g}}
deployments: [{name: web, replicas: 8, resources: {cpu: 1}, spreads: [{attribute: rack}]}]
events:
  - {at: 1m, scale: {name: web, replicas: 4}}
  - {at: 2m, expect: {spread: {web: {rack: [2, 2]}}}}
