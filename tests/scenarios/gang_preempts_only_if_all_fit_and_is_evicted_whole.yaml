nodes:
  - {name: a, count: 2, labels: {rack: a}, resources: {cpu: 4, memory: 8g}}
  - {name: b, labels: {rack: b}, resources: {cpu: 4, memory: 8g}}
deployments: [{name: low, priority: 10, gang: true, replicas: 3, resources: {cpu: 4}}]
events:
  - {at: 1m, deploy: {name: high, gang: {within: rack}, replicas: 3, resources: {cpu: 4}}}
  - {at: 2m, expect: {running: {low: 3, high: 0}, events: {pod_preempted: 0}}}
  - {at: 3m, scale: {name: high, replicas: 2}}
  - {at: 4m, expect: {running: {low: 0, high: 2}, spread: {high: {rack: [2]}}, pods_on: {b: 0}}}
