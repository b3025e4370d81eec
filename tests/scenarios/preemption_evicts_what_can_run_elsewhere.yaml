nodes:
  - {name: big, resources: {cpu: 4, memory: 8g}}
  - {name: small, resources: {cpu: 2, memory: 8g}}
deployments:
  - {name: pinned, priority: 10, resources: {cpu: 2}, constraints: [{attribute: node, value: big}]}
  - {name: free, priority: 10, resources: {cpu: 2}, node_preference: big}
events:
  - {at: 1m, deploy: {name: urgent, priority: 90, resources: {cpu: 2}, constraints: [{attribute: node, value: big}]}}
  - {at: 2m, expect: {running: {pinned: 1, free: 1, urgent: 1}, least_running: {pinned: 1}}}
