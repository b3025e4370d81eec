nodes:
  - {name: n1, labels: {rack: r3}, resources: {cpu: 8, memory: 8g}}
  - {name: n2, labels: {rack: r1, class: ssd}, resources: {cpu: 2, memory: 8g}}
  - {name: n3, labels: {rack: r2, class: ssd}, resources: {cpu: 2, memory: 8g}}
  - {name: n4, labels: {rack: r3}, resources: {cpu: 8, memory: 8g, gpu: 2}}
  - {name: n5, labels: {rack: r1}, resources: {cpu: 2, memory: 8g}}
  - {name: n6, labels: {rack: r1, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n7, labels: {rack: r3}, resources: {cpu: 8, memory: 8g, gpu: 2}}
  - {name: n8, labels: {rack: r2}, resources: {cpu: 4, memory: 8g, gpu: 2}}
config: {scheduling: {algorithm: spread, rebalance_interval_seconds: 60, min_instances_for_rebalance: 2}}
start_time: 8s
batch_time: 89s
deployments:
  - {name: d1, kind: service, update: {max_surge: 2, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 1, memory: 2g}, volumes: [{name: data}], replicas: 1}
  - {name: d2, kind: service, update: {max_surge: 0, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 0.5, memory: 2g}, replicas: 6, spreads: [{attribute: rack, max_skew: 1}], anti_affinity_group: g}
  - {name: d3, kind: service, update: {max_surge: 1, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 0.5}, replicas: 4, anti_affinity_group: g}
  - {name: d4, kind: service, update: {max_surge: 1, max_unavailable: 0}, restart: never, env: {V: 1}, resources: {cpu: 1, memory: 2g}, replicas: 2, spreads: [{attribute: rack}]}
events:
  - {at: 8s, kill: n7}
  - {at: 32s, drain: {node: n5}}
  - {at: 91s, disconnect: n7}
  - {at: 96s, disconnect: [n1, n2, n3, n4, n5, n6, n7, n8]}
  - {at: 115s, rebalance: {source: n8}}
  - {at: 124s, fail_store: 80s}
  - {at: 125s, rm: {name: d4, volumes: true}}
  - {at: 144s, deploy: {name: d4, kind: service, update: {max_surge: 1, max_unavailable: 0}, restart: never, env: {V: 1}, resources: {cpu: 1, memory: 2g}, replicas: 2}}
  - {at: 197s, revive: n5}
  - {at: 215s, disconnect: n4}
  - {at: 266s, fail_store: 15s}
  - {at: 286s, set: {scheduler: spread}}
  - {at: 481s, drain: {node: n3, force: true}}
  - {at: 489s, restart_server: 0s}
  - {at: 568s, network: {}}
  - {at: 568s, mend: n1}
  - {at: 568s, revive: n1}
  - {at: 568s, mend: n2}
  - {at: 568s, revive: n2}
  - {at: 568s, mend: n3}
  - {at: 568s, revive: n3}
  - {at: 568s, mend: n4}
  - {at: 568s, revive: n4}
  - {at: 568s, mend: n5}
  - {at: 568s, revive: n5}
  - {at: 568s, mend: n6}
  - {at: 568s, revive: n6}
  - {at: 568s, mend: n7}
  - {at: 568s, mend: n8}
  - {at: 568s, revive: n8}
until: 14968s
