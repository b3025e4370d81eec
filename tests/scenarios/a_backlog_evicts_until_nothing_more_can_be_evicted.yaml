nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: low, replicas: 12, priority: 10, resources: {cpu: 1}, update: {max_disrupted: 12}}]
events:
  - {at: 1m, deploy: {name: high, replicas: 8, priority: 90, resources: {cpu: 2}}}
  - {at: 2m, expect: {running: {high: 6, low: 0}, pending: {high: 2, low: 12}, events: {pod_preempted: 12, pod_pending: 2}}}
  - {at: 3m, join: [{name: late, resources: {cpu: 7, memory: 8g}}]}
  - {at: 4m, expect: {running: {high: 8, low: 3}, pending: {low: 9}, events: {pod_preempted: 12}}}
