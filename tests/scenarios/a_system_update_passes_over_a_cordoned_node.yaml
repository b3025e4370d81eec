nodes: [{name: a, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: logs, kind: system}]
events:
  - {at: 1m, cordon: a-1, deploy: {name: logs, kind: system, env: {V: 2}}}
  - {at: 1h, expect: {running: {logs: 2}, events: {update_completed: 1, move_blocked: 1, pod_placed: 3}}}
  - {at: 1h, uncordon: a-1}
  - {at: 1h1m, expect: {version: {logs: 2}, events: {pod_placed: 4}}}
