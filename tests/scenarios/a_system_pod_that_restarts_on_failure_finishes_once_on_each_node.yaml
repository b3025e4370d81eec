nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
batch_time: 1m
deployments: [{name: setup, kind: system, restart: on_failure}, {name: logs, kind: system}]
events:
  - {at: 30s, expect: {running: {setup: 3, logs: 3}}}
  - {at: 2m, expect: {running: {setup: 0, logs: 3}, events: {pod_succeeded: 3}}}
  - {at: 3m, join: [{name: m, resources: {cpu: 4, memory: 8g}}]}
  - {at: 1h, expect: {running: {setup: 0, logs: 4}, events: {pod_succeeded: 4, pod_placed: 8}}}
