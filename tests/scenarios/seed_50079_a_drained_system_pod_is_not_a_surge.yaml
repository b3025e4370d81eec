# A drain stops a system pod in the commit that starts a move of the same deployment. That is within the budget.
nodes:
  - {name: n1, labels: {rack: r1}, resources: {cpu: 4, memory: 8g}}
  - {name: n2, labels: {rack: r3}, resources: {cpu: 8, memory: 8g}}
  - {name: n3, labels: {rack: r1}, resources: {cpu: 4, memory: 8g}, max_pods: 3}
config: {scheduling: {algorithm: spread}}
start_time: 6s
batch_time: 275s
deployments:
  - {name: d1, kind: service, update: {max_surge: 2, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 1}, replicas: 3, spreads: [{attribute: rack, targets: {r1: 60}}]}
  - {name: d2, kind: system, update: {max_surge: 0, max_unavailable: 1, min_healthy: 0}, env: {V: 1}, resources: {cpu: 2}, volumes: [{name: data}]}
events:
  - {at: 7s, crash: {deployment: d1, version: 2, after: 20s}}
  - {at: 14s, reconnect: n3}
  - {at: 18s, disconnect: n1}
  - {at: 97s, use: {node: n1, cpu: 0}}
  - {at: 108s, deploy: {name: d1, kind: service, update: {max_surge: 2, max_unavailable: 0}, env: {V: 2}, resources: {cpu: 1, memory: 2g}, replicas: 5, priority: 10, spreads: [{attribute: rack, max_skew: 1}]}}
  - {at: 110s, uncordon: n3}
  - {at: 124s, deploy: {name: d2, kind: system, update: {max_surge: 0, max_unavailable: 1, min_healthy: 0}, env: {V: 2}, resources: {cpu: 1}}}
  - {at: 140s, deploy: {name: d3, kind: service, update: {max_surge: 2, max_unavailable: 0, deadline: 90s}, env: {V: 1}, resources: {cpu: 2}, volumes: [{name: data}], replicas: 3, constraints: [{attribute: rack, operator: '!=', value: r1}], affinities: [{attribute: class, value: ssd}], anti_affinity_group: g, node_preference: n3, node_preference_strength: required}}
  - {at: 154s, deploy: {name: d4, kind: batch, update: {max_surge: 1, max_unavailable: 1, deadline: 90s}, env: {V: 1}, resources: {cpu: 2, memory: 2g, gpu: 1}, replicas: 1, priority: 10}}
  - {at: 157s, drain: {node: n2}}
  - {at: 167s, migrate: {deployment: d2, replica: 0, target: n1}}
  - {at: 170s, start: d3}
  - {at: 170s, network: {lose: 40, repeat: 20, delay: 2s}}
  - {at: 177s, use: {node: n1, cpu: 0}}
  - {at: 184s, network: {lose: 40, repeat: 20, delay: 12s}}
  - {at: 202s, revive: n3}
  - {at: 220s, revive: n2}
  - {at: 262s, disconnect: n1}
  - {at: 272s, rebalance: {source: n2}}
  - {at: 311s, network: {}}
  - {at: 311s, mend: n1}
  - {at: 311s, revive: n1}
  - {at: 311s, mend: n2}
  - {at: 311s, revive: n2}
  - {at: 311s, mend: n3}
  - {at: 311s, revive: n3}
until: 14711s
