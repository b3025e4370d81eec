nodes:
  - {name: a, count: 6, labels: {side: a}, resources: {cpu: 4, memory: 8g}}
  - {name: b, count: 2, resources: {cpu: 8, memory: 8g}}
deployments: [{name: web, replicas: 8, resources: {cpu: 1}}]
events:
  - {at: 100s, disconnect: {side: a}}
  - {at: 6m, expect: {events: {mass_failure_hold: 1, node_dead: 0}}}
  - {at: 6m, reconnect: {side: a}}
  - {at: 7m, expect: {events: {pod_placed: 8}}}
  - {at: 10m, kill: {side: a}}
  - {at: 15m20s, expect: {events: {node_dead: 0}}}
  - {at: 15m40s, expect: {events: {node_dead: 6}, running: {web: 8}}}
