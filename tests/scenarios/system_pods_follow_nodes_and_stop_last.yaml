nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: logs, kind: system}, {name: web, replicas: 3, resources: {cpu: 1}}]
events:
  - {at: 1m, join: [{name: m, resources: {cpu: 4, memory: 8g}}]}
  - {at: 2m, expect: {running: {logs: 4}}}
  - {at: 2m, drain: n-1}
  - {at: 2m10s, expect: {running: {logs: 4}, pods_on: {n-1: 2}}}
  - {at: 3m, expect: {running: {logs: 3}, scheduling: {n-1: drained}, least_running: {web: 3}}}
  - {at: 4m, uncordon: n-1}
  - {at: 4m30s, expect: {running: {logs: 4}}}
