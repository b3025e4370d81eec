nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments:
  - {name: logs, kind: system, priority: 100, resources: {cpu: 1}}
  - {name: filler, replicas: 6, priority: 1, resources: {cpu: 1}}
events:
  - {at: 1m, deploy: {name: logs, kind: system, priority: 100, resources: {cpu: 2}}}
  - at: 20m
    expect: {version: {logs: 2}, running: {logs: 2, filler: 4}, least_running: {logs: 1}, events: {pod_preempted: 2, update_failed: 0}}
