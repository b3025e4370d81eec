# A scale-up's pending replicas must not let a move start while its old pod is still stopping.
nodes:
  - {name: n1, labels: {rack: r2, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n2, labels: {rack: r3}, resources: {cpu: 2, memory: 8g}}
  - {name: n3, labels: {rack: r3}, resources: {cpu: 8, memory: 8g, gpu: 2}}
  - {name: n4, labels: {rack: r3}, resources: {cpu: 4, memory: 8g}}
  - {name: n5, labels: {rack: r3, class: ssd}, resources: {cpu: 2, memory: 8g}}
config: {scheduling: {algorithm: weighted_score, rebalance_threshold: 0.5, rebalance_interval_seconds: 60, min_instances_for_rebalance: 2}}
start_time: 6s
batch_time: 279s
deployments:
  - {name: d1, kind: service, update: {max_surge: 0, max_unavailable: 2, auto_revert: false}, env: {V: 1}, resources: {cpu: 1}, replicas: 2, priority: 30}
events:
  - {at: 5s, reconnect: n4}
  - {at: 22s, label: {node: n3, labels: {rack: r1}}}
  - {at: 23s, set: {scheduler: binpack}}
  - {at: 37s, disconnect: [n1, n2, n3, n4, n5]}
  - {at: 45s, deploy: {name: d1, kind: service, update: {max_surge: 0, max_unavailable: 2, auto_revert: false}, env: {V: 2}, resources: {cpu: 0, memory: 2g}, replicas: 1}}
  - {at: 57s, scale: {name: d1, replicas: 8}}
  - {at: 72s, drain: {node: n2, deadline: 30s}}
  - {at: 207s, rollback: d1}
  - {at: 326s, network: {}}
  - {at: 326s, mend: n1, revive: n1}
  - {at: 326s, mend: n2, revive: n2}
  - {at: 326s, mend: n3, revive: n3}
  - {at: 326s, mend: n4, revive: n4}
  - {at: 326s, mend: n5, revive: n5}
until: 14726s
