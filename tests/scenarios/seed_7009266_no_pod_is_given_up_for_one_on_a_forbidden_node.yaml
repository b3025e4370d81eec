nodes:
  - {name: n1, labels: {rack: r2}, resources: {cpu: 2, memory: 8g, gpu: 2}}
  - {name: n2, labels: {rack: r1, class: ssd}, resources: {cpu: 8, memory: 8g}}
  - {name: n3, labels: {rack: r1, class: ssd}, resources: {cpu: 2, memory: 8g, gpu: 2}}
  - {name: n4, labels: {rack: r1}, resources: {cpu: 8, memory: 8g, gpu: 2}}
  - {name: n5, labels: {rack: r1}, resources: {cpu: 4, memory: 8g, gpu: 2}}
config: {scheduling: {algorithm: spread, rebalance_interval_seconds: 60, min_instances_for_rebalance: 2}}
start_time: 6s
batch_time: 281s
deployments:
  - {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 1, min_healthy: 0}, env: {V: 1}, resources: {cpu: 1, memory: 2g}, replicas: 5, priority: 30, max_per: {rack: 2, node: 1}}
events:
  - {at: 203s, disconnect: n4}
  - {at: 204s, deploy: {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false, deadline: 90s}, restart: never, env: {V: 1}, resources: {cpu: 0.5, memory: 2g}, replicas: 4, priority: 10, affinities: [{attribute: class, value: ssd}]}}
  - {at: 223s, kill: n5}
  - {at: 237s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 1, min_healthy: 0}, env: {V: 2}, resources: {cpu: 2}, replicas: 3, anti_affinity_group: g}}
  - {at: 437s, disconnect: n5}
  - {at: 438s, set: {scheduler: binpack}}
  - {at: 458s, rm: {name: d2, volumes: false}}
  - {at: 596s, fail_store: 2s}
  - {at: 782s, uncordon: n4}
  - {at: 798s, disconnect: n4}
  - {at: 801s, join: [{name: n6, labels: {rack: r3}, resources: {cpu: 4, memory: 8g}}]}
  - {at: 807s, deploy: {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false, deadline: 90s}, restart: never, env: {V: 2}, resources: {cpu: 1, memory: 2g}, ports: ['80:80'], replicas: 1, node_preference: n5}}
  - {at: 811s, reconnect: n2}
  - {at: 817s, scale: {name: d1, replicas: 7}}
  - {at: 836s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 1, min_healthy: 0}, env: {V: 3}, resources: {cpu: 1, memory: 2g}, replicas: 2, spreads: [{attribute: rack}]}}
  - {at: 837s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 1, min_healthy: 0}, env: {V: 3}, resources: {cpu: 1, memory: 2g}, replicas: 4, constraints: [{attribute: rack, operator: '!=', value: r3}]}}
  - {at: 854s, kill: n4}
  - {at: 872s, restart: d1}
  - {at: 878s, drain: {node: n4, force: true}}
  - {at: 884s, reconnect: n4}
  - {at: 1000s, disconnect: n2}
  - {at: 1015s, migrate: {deployment: d1, replica: 2}}
  - {at: 1023s, scale: {name: d2, replicas: 2}}
  - {at: 1041s, deploy: {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false, deadline: 90s}, restart: never, env: {V: 3}, resources: {cpu: 2}, replicas: 1, constraints: [{attribute: rack, operator: '!=', value: r2}]}}
  - {at: 1052s, migrate: {deployment: d2, replica: 1, target: n1}}
  - {at: 1194s, kill: n4}
  - {at: 1203s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 1, min_healthy: 0}, env: {V: 4}, resources: {cpu: 1, memory: 2g}, replicas: 2, max_per: {node: 1}}}
  - {at: 1226s, network: {}}
  - {at: 1226s, mend: n1}
  - {at: 1226s, revive: n1}
  - {at: 1226s, mend: n2}
  - {at: 1226s, revive: n2}
  - {at: 1226s, mend: n3}
  - {at: 1226s, revive: n3}
  - {at: 1226s, mend: n4}
  - {at: 1226s, revive: n4}
  - {at: 1226s, mend: n5}
  - {at: 1226s, revive: n5}
  - {at: 1226s, mend: n6}
  - {at: 1226s, revive: n6}
until: 15626s
