nodes: [{name: a, max_pods: 500, resources: {cpu: 400, memory: 8g}}]
deployments: [{name: web, replicas: 5000, resources: {cpu: 1}}]
events:
  - {at: 1m, expect: {running: {web: 400}, pending: {web: 4600}, events: {pod_pending: 1}}}
  - {at: 2m, join: [{name: b, max_pods: 2000, resources: {cpu: 3000, memory: 8g}}]}
  - {at: 3m, expect: {running: {web: 2400}, pending: {web: 2600}, events: {pod_pending: 1}}}
  - {at: 4m, scale: {name: web, replicas: 10000000}}
  - {at: 5m, expect: {running: {web: 2400}, pending: {web: 9997600}}}
  - {at: 6m, scale: {name: web, replicas: 2500}}
  - {at: 7m, expect: {running: {web: 2400}, pending: {web: 100}}}
until: 8m
