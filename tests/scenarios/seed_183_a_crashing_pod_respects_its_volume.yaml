# A pod without volumes crashes after a revert to a version whose volume binds its replica elsewhere.
nodes:
  - {name: n1, labels: {rack: r3, class: ssd}, resources: {cpu: 2, memory: 8g}}
  - {name: n2, labels: {rack: r2}, resources: {cpu: 2, memory: 8g, gpu: 2}}
  - {name: n3, labels: {rack: r1, class: ssd}, resources: {cpu: 8, memory: 8g}}
  - {name: n4, labels: {rack: r3, class: ssd}, resources: {cpu: 8, memory: 8g}}
config: {scheduling: {algorithm: spread}}
start_time: 4s
batch_time: 267s
deployments:
  - {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 1}, ports: ['80:80'], volumes: [{name: data}], replicas: 3, spreads: [{attribute: rack, max_skew: 1}]}
events:
  - {at: 20s, migrate: {deployment: d1, replica: 0, discard_volumes: true}}
  - {at: 37s, migrate: {deployment: d1, replica: 2, discard_volumes: true}}
  - {at: 53s, use: {node: n2, cpu: 1}}
  - {at: 65s, crash: {deployment: d1, version: 2, after: 20s}}
  - {at: 66s, join: [{name: n5, labels: {rack: r3}, resources: {cpu: 4, memory: 8g, gpu: 2}}]}
  - {at: 68s, disconnect: n4}
  - {at: 70s, disconnect: [n1, n2, n3, n4, n5]}
  - {at: 79s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 2}, resources: {cpu: 1, memory: 2g}, replicas: 4}}
  - {at: 91s, deploy: {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 2}, replicas: 4, max_per: {node: 1}}}
  - {at: 100s, crash: {deployment: d1, version: 3, after: 20s}}
  - {at: 103s, reconnect: n4}
  - {at: 121s, deploy: {name: d3, kind: service, update: {max_surge: 2, max_unavailable: 0, auto_revert: false}, env: {V: 1}, resources: {cpu: 0.5}, replicas: 5, spreads: [{attribute: rack, targets: {r1: 60}}], anti_affinity_group: g, node_preference: n4}}
  - {at: 121s, kill: n5}
  - {at: 135s, label: {node: n1, labels: {rack: r1}}}
  - {at: 139s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 3}, resources: {cpu: 0}, replicas: 4, priority: 90, max_per: {node: 1}, anti_affinity_group: g}}
  - {at: 159s, reconnect: n3}
  - {at: 167s, fail_store: 2s}
  - {at: 167s, disconnect: [n1, n2, n3, n4, n5]}
  - {at: 171s, revive: n1}
  - {at: 227s, network: {}}
  - {at: 227s, mend: n1, revive: n1}
  - {at: 227s, mend: n2, revive: n2}
  - {at: 227s, mend: n3, revive: n3}
  - {at: 227s, mend: n4, revive: n4}
  - {at: 227s, mend: n5, revive: n5}
until: 14627s
