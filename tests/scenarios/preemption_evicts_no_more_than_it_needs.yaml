nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: low, replicas: 12, priority: 10, resources: {cpu: 1}}]
events:
  - {at: 1m, deploy: {name: high, priority: 80, resources: {cpu: 2}}}
  - {at: 2m, expect: {events: {pod_preempted: 2}, running: {high: 1, low: 10}, pending: {low: 2}}}
  - {at: 3m, deploy: {name: near, priority: 19, resources: {cpu: 1}}}
  - {at: 4m, expect: {events: {pod_preempted: 2}, pending: {near: 1}}}
