nodes:
  - {name: n1, labels: {rack: r2, class: ssd}, resources: {cpu: 8, memory: 8g}}
  - {name: n2, labels: {rack: r3, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n3, labels: {rack: r2}, resources: {cpu: 2, memory: 8g}}
config: {scheduling: {algorithm: binpack, rebalance_interval_seconds: 60, min_instances_for_rebalance: 2}}
start_time: 6s
batch_time: 256s
deployments:
  - {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0}, restart: never, env: {V: 1}, resources: {cpu: 0, memory: 2g}, ports: ['80:80'], volumes: [{name: data}], replicas: 4, affinities: [{attribute: class, value: ssd}], anti_affinity_group: g}
  - {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 0}, restart: never, env: {V: 1}, resources: {cpu: 1}, replicas: 6, spreads: [{attribute: rack}]}
  - {name: d3, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 2}, replicas: 5, priority: 90, spreads: [{attribute: rack}], max_per: {node: 2}, node_preference: n1}
  - {name: d4, kind: service, update: {max_surge: 2, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 0, memory: 2g}, replicas: 6, affinities: [{attribute: class, value: ssd}]}
events:
  - {at: 21s, disconnect: [n1, n2, n3]}
  - {at: 36s, network: {lose: 0, repeat: 20, delay: 0s}}
  - {at: 51s, uncordon: n2}
  - {at: 63s, remove_node: {node: n1, force: true}}
  - {at: 189s, break: n3}
  - {at: 202s, join: [{name: n4, labels: {rack: r2}, resources: {cpu: 8, memory: 8g}}]}
  - {at: 239s, restart_server: 5s}
  - {at: 427s, deploy: {name: d5, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false, min_healthy: 0}, restart: never, env: {V: 1}, resources: {cpu: 1}, replicas: 5, anti_affinity_group: g}}
  - {at: 548s, rebalance: {source: n4}}
  - {at: 558s, crash: {deployment: d5, version: 2, after: 20s}}
  - {at: 576s, label: {node: n4, labels: {rack: r1}}}
  - {at: 583s, restart_server: 90s}
  - {at: 594s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0}, restart: never, env: {V: 2}, resources: {cpu: 1}, replicas: 5, spreads: [{attribute: rack, max_skew: 1}], max_per: {node: 1}}}
  - {at: 613s, deploy: {name: d4, kind: service, update: {max_surge: 2, max_unavailable: 1}, env: {V: 2}, resources: {cpu: 1}, volumes: [{name: data}], replicas: 3}}
  - {at: 626s, scale: {name: d5, replicas: 2}}
  - {at: 719s, network: {}}
  - {at: 719s, mend: n1}
  - {at: 719s, revive: n1}
  - {at: 719s, mend: n2}
  - {at: 719s, revive: n2}
  - {at: 719s, mend: n3}
  - {at: 719s, revive: n3}
  - {at: 719s, mend: n4}
  - {at: 719s, revive: n4}
until: 15119s
