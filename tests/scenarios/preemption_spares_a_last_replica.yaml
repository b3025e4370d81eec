nodes: [{name: n, count: 3, resources: {cpu: 2, memory: 8g}}]
deployments:
  - {name: solo, priority: 10, resources: {cpu: 2}}
  - {name: pair, priority: 10, replicas: 2, resources: {cpu: 2}}
events:
  - {at: 1m, deploy: {name: urgent, priority: 90, resources: {cpu: 2}}}
  - {at: 2m, expect: {running: {solo: 1, pair: 1, urgent: 1}, events: {pod_reserved: 1}}}
