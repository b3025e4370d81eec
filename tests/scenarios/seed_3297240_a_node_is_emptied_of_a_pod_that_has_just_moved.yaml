nodes:
  - {name: n1, labels: {rack: r3}, resources: {cpu: 8, memory: 8g}}
  - {name: n2, labels: {rack: r2}, resources: {cpu: 8, memory: 8g, gpu: 2}}
  - {name: n3, labels: {rack: r2}, resources: {cpu: 4, memory: 8g}, max_pods: 3}
  - {name: n4, labels: {rack: r2}, resources: {cpu: 4, memory: 8g}}
  - {name: n5, labels: {rack: r3}, resources: {cpu: 8, memory: 8g}}
  - {name: n6, labels: {rack: r3, class: ssd}, resources: {cpu: 8, memory: 8g}, max_pods: 3}
  - {name: n7, labels: {rack: r2}, resources: {cpu: 8, memory: 8g, gpu: 2}}
  - {name: n8, labels: {rack: r2}, resources: {cpu: 8, memory: 8g}}
config: {scheduling: {algorithm: spread, rebalance_threshold: 0.5}}
start_time: 1s
batch_time: 253s
deployments:
  - {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 1}, restart: never, env: {V: 1}, resources: {cpu: 1, memory: 2g}, replicas: 3, priority: 30}
  - {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 1, gpu: 1}, replicas: 5, constraints: [{attribute: rack, operator: '!=', value: r2}]}
  - {name: d3, kind: service, update: {max_surge: 2, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 2, memory: 2g}, volumes: [{name: data}], replicas: 3}
  - {name: d4, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 1}, replicas: 6, priority: 90, max_per: {rack: 2, node: 1}}
events:
  - {at: 161s, network: {lose: 0, repeat: 20, delay: 0s}}
  - {at: 164s, migrate: {deployment: d4, replica: 2, discard_volumes: true}}
  - {at: 176s, fail_store: 2s}
  - {at: 269s, revive: n8}
  - {at: 273s, remove_node: {node: n5, force: true}}
  - {at: 286s, network: {lose: 10, repeat: 20, delay: 2s}}
  - {at: 305s, start: d4}
  - {at: 309s, set: {scheduler: binpack}}
  - {at: 394s, network: {}}
  - {at: 394s, mend: n1}
  - {at: 394s, revive: n1}
  - {at: 394s, mend: n2}
  - {at: 394s, revive: n2}
  - {at: 394s, mend: n3}
  - {at: 394s, revive: n3}
  - {at: 394s, mend: n4}
  - {at: 394s, revive: n4}
  - {at: 394s, mend: n5}
  - {at: 394s, revive: n5}
  - {at: 394s, mend: n6}
  - {at: 394s, revive: n6}
  - {at: 394s, mend: n7}
  - {at: 394s, revive: n7}
  - {at: 394s, mend: n8}
  - {at: 394s, revive: n8}
until: 14794s
