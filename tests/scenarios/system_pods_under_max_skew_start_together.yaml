nodes:
  - {name: a, count: 2, labels: {rack: r1}, resources: {cpu: 4, memory: 8g}}
  - {name: b, count: 2, labels: {rack: r2}, resources: {cpu: 4, memory: 8g}}
events:
  # a-2 comes before b-1 by name, and fits only once b-1 has its pod.
  - {at: 1m, deploy: {name: logs, kind: system, spreads: [{attribute: rack, max_skew: 1}]}}
  - {at: 2m, expect: {running: {logs: 4}, events: {pod_pending: 0}}}
