# System pods that a new rule stops are still live, so the update must not surge beside them.
nodes:
  - {name: n1, labels: {rack: r2, class: ssd}, resources: {cpu: 2, memory: 8g}}
  - {name: n2, labels: {rack: r3, class: ssd}, resources: {cpu: 4, memory: 8g}}
  - {name: n3, labels: {rack: r2}, resources: {cpu: 4, memory: 8g}}
  - {name: n4, labels: {rack: r2}, resources: {cpu: 8, memory: 8g, gpu: 2}}
  - {name: n5, labels: {rack: r2, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}, max_pods: 3}
  - {name: n6, labels: {rack: r2}, resources: {cpu: 4, memory: 8g}}
  - {name: n7, labels: {rack: r3}, resources: {cpu: 4, memory: 8g, gpu: 2}, max_pods: 3}
  - {name: n8, labels: {rack: r1}, resources: {cpu: 2, memory: 8g}}
config: {scheduling: {algorithm: binpack, rebalance_interval_seconds: 60, min_instances_for_rebalance: 2}}
start_time: 1s
batch_time: 225s
deployments:
  - {name: d1, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 0.5}, affinities: [{attribute: class, value: ssd}], anti_affinity_group: g}
events:
  - {at: 18s, deploy: {name: d1, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 2}, resources: {cpu: 0.5, memory: 2g}, node_preference: n8, node_preference_strength: required}}
  - {at: 22s, join: [{name: n9, labels: {rack: r3}, resources: {cpu: 4, memory: 8g, gpu: 2}}]}
  - {at: 30s, disconnect: n5}
  - {at: 42s, deploy: {name: d1, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 2}, resources: {cpu: 0.5, memory: 2g}, priority: 10, constraints: [{attribute: rack, operator: '!=', value: r3}], anti_affinity_group: g}}
  - {at: 159s, deploy: {name: d1, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 3}, resources: {cpu: 2}, ports: ['80:80']}}
  - {at: 339s, fail_store: 15s}
  - {at: 346s, set: {scheduler: binpack}}
  - {at: 386s, deploy: {name: d1, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 4}, resources: {cpu: 0.5}, ports: ['80:80'], volumes: [{name: data}], max_per: {node: 2}}}
  - {at: 391s, remove_node: {node: n8, force: false}}
  - {at: 464s, use: {node: n4, cpu: 0}}
  - {at: 482s, remove_node: {node: n3, force: false}}
  - {at: 598s, set: {scheduler: spread}}
  - {at: 761s, restart_server: 5s}
  - {at: 762s, deploy: {name: d1, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 5}, resources: {cpu: 0.5, memory: 2g}, volumes: [{name: data}], max_per: {node: 1}}}
  - {at: 795s, migrate: {deployment: d1, replica: 1, target: n6, discard_volumes: true}}
  - {at: 802s, rm: {name: d1, volumes: true}}
  - {at: 840s, rm: {name: d1, volumes: false}}
  - {at: 843s, restart_server: 5s}
  - {at: 860s, scale: {name: d1, replicas: 2}}
  - {at: 1042s, fail_store: 80s}
  - {at: 1127s, network: {}}
  - {at: 1127s, mend: n1, revive: n1}
  - {at: 1127s, mend: n2, revive: n2}
  - {at: 1127s, mend: n3, revive: n3}
  - {at: 1127s, mend: n4, revive: n4}
  - {at: 1127s, mend: n5, revive: n5}
  - {at: 1127s, mend: n6, revive: n6}
  - {at: 1127s, mend: n7, revive: n7}
  - {at: 1127s, mend: n8, revive: n8}
  - {at: 1127s, mend: n9, revive: n9}
until: 15527s
