nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, ports: [80]}]
events:
  # web has drawn the first free port.
  - {at: 1m, deploy: {name: proxy, priority: 90, ports: ["20000:80"]}}
  - {at: 5m, expect: {running: {web: 1}, pending: {proxy: 1}, events: {pod_preempted: 0}}}
