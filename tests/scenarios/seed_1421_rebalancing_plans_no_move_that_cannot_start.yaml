# With max_surge 0 and replicas pending, a planned move would hold its room for ever.
nodes:
  - {name: n1, labels: {rack: r1, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n2, labels: {rack: r1}, resources: {cpu: 8, memory: 8g}}
  - {name: n3, labels: {rack: r3}, resources: {cpu: 2, memory: 8g}}
  - {name: n4, labels: {rack: r3, class: ssd}, resources: {cpu: 2, memory: 8g}}
config: {scheduling: {algorithm: spread, rebalance_threshold: 0.5}}
start_time: 4s
batch_time: 278s
deployments:
  - {name: d1, kind: service, update: {max_surge: 0, max_unavailable: 2}, env: {V: 1}, resources: {cpu: 0.5}, replicas: 1, priority: 10, spreads: [{attribute: rack, max_skew: 1}]}
  - {name: d2, kind: system, update: {max_surge: 1, max_unavailable: 0, deadline: 90s}, restart: never, env: {V: 1}, resources: {cpu: 0.5, gpu: 1}, affinities: [{attribute: class, value: ssd}]}
  - {name: d3, kind: batch, update: {max_surge: 0, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 2}, volumes: [{name: data}], replicas: 6, priority: 10}
  - {name: d4, kind: service, update: {max_surge: 0, max_unavailable: 2}, restart: never, env: {V: 1}, resources: {cpu: 1, memory: 2g}, replicas: 3, spreads: [{attribute: rack, targets: {r1: 60}}], max_per: {rack: 1}, anti_affinity_group: g}
events:
  - {at: 88s, label: {node: n2, labels: {rack: r3}}}
  - {at: 105s, use: {node: n3, cpu: 0}}
  - {at: 117s, deploy: {name: d2, kind: system, update: {max_surge: 1, max_unavailable: 0, deadline: 90s}, restart: never, env: {V: 2}, resources: {cpu: 2}, priority: 90, spreads: [{attribute: rack}]}}
  - {at: 137s, migrate: {deployment: d1, replica: 1}}
  - {at: 306s, crash: {deployment: d3, version: 2, after: 5s}}
  - {at: 319s, start: d2}
  - {at: 489s, restart_server: 90s}
  - {at: 681s, reconnect: n2}
  - {at: 827s, drain: {node: n2}}
  - {at: 840s, start: d2}
  - {at: 840s, network: {lose: 10, repeat: 20, delay: 0s}}
  - {at: 1010s, uncordon: n1}
  - {at: 1020s, rm: {name: d2, volumes: true}}
  - {at: 1040s, migrate: {deployment: d1, replica: 0, target: n3, discard_volumes: true}}
  - {at: 1235s, deploy: {name: d2, kind: system, update: {max_surge: 1, max_unavailable: 0, deadline: 90s}, restart: never, env: {V: 3}, resources: {cpu: 2, memory: 2g}, spreads: [{attribute: rack}]}}
  - {at: 1254s, remove_node: {node: n2, force: true}}
  - {at: 1263s, revive: n4}
  - {at: 1303s, network: {}}
  - {at: 1303s, mend: n1, revive: n1}
  - {at: 1303s, mend: n2, revive: n2}
  - {at: 1303s, mend: n3, revive: n3}
  - {at: 1303s, mend: n4, revive: n4}
until: 15703s
