nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments:
  - {name: web, replicas: 2, neighbours: [{near: {labels: {tier: cache}}}]}
  - {name: loner, node_preference: n-1, neighbours: [{away_from: noisy}]}
events:
  - {at: 1m, expect: {pending: {web: 2}}}
  - {at: 1m, deploy: {name: cache, node_preference: n-2, pod_labels: {tier: cache}}}
  - {at: 2m, expect: {running: {web: 2}, pods_on: {n-1: 1, n-2: 3}}}
  # The rule of loner binds the pods that come later too.
  - {at: 2m, deploy: {name: noisy, replicas: 2, max_per: {node: 1}}}
  - {at: 3m, expect: {running: {noisy: 1}, pods_on: {n-1: 1}}}
  - {at: 3m, rm: loner}
  - {at: 4m, expect: {running: {noisy: 2}}}
  - {at: 4m, deploy: {name: urgent, priority: 90, neighbours: [{away_from: noisy}]}}
  - {at: 5m, expect: {running: {urgent: 1, noisy: 1}, events: {pod_preempted: 1}}}
