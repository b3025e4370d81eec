nodes: [{name: a, count: 3, labels: {rack: r1}, resources: {cpu: 4, memory: 8g}}]
config: {scheduling: {algorithm: binpack}}
deployments: [{name: web, replicas: 6, resources: {cpu: 1}}]
events:
  - {at: 100s, kill: a-1}
  - {at: 5m, revive: a-1}
  - {at: 6m, disconnect: a-2}
  - {at: 7m, break: a-3}
  - {at: 8m, use: {node: a-1, memory: 6g}}
  - {at: 9m, join: [{name: b, resources: {cpu: 4, memory: 8g}}]}
  - {at: 10m, deploy: {name: web, replicas: 6, env: {V: "2"}, resources: {cpu: 1}}}
  - {at: 10m30s, crash: {deployment: web, version: 2, after: 20s}}
  - {at: 11m, scale: {name: web, replicas: 3}}
  - {at: 12m, drain: a-1}
  - {at: 13m, rebalance: {}}
  - {at: 14m, set: {scheduler: spread}}
  - {at: 15m, restart_server: 20s}
  # The replaced pods that still run on the disconnected node do not count.
  - {at: 19m, expect: {running: {web: 3}, version: {web: 1}}}
until: 20m
