nodes:
  - {name: n1, labels: {rack: r1, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n2, labels: {rack: r1}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n3, labels: {rack: r2}, resources: {cpu: 8, memory: 8g}}
config: {scheduling: {algorithm: weighted_score}}
start_time: 5s
batch_time: 296s
deployments:
  - {name: d1, kind: batch, update: {max_surge: 2, max_unavailable: 1, min_healthy: 0}, env: {V: 1}, resources: {cpu: 0.5}, volumes: [{name: data}], replicas: 2, priority: 30, affinities: [{attribute: class, value: ssd}]}
  - {name: d2, kind: system, update: {max_surge: 1, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 2}, priority: 10, affinities: [{attribute: class, value: ssd}], anti_affinity_group: g}
  - {name: d3, kind: service, update: {max_surge: 1, max_unavailable: 0, min_healthy: 0}, env: {V: 1}, resources: {cpu: 2}, replicas: 6}
  - {name: d4, kind: service, update: {max_surge: 2, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 0}, ports: [80], replicas: 2, spreads: [{attribute: rack}], anti_affinity_group: g}
events:
  - {at: 7s, migrate: {deployment: d3, replica: 2, target: n1}}
  - {at: 7s, break: n2}
  - {at: 27s, drain: {node: n1, deadline: 30s}}
  - {at: 106s, deploy: {name: d5, kind: system, update: {max_surge: 2, max_unavailable: 0, min_healthy: 0}, env: {V: 1}, resources: {cpu: 0.5, memory: 2g}, ports: ['20000:80']}}
  - {at: 125s, kill: n3}
  - {at: 144s, scale: {name: d2, replicas: 6}}
  - {at: 228s, restart_server: 5s}
  - {at: 423s, network: {lose: 0, repeat: 20, delay: 0s}}
  - {at: 436s, network: {lose: 40, repeat: 20, delay: 2s}}
  - {at: 453s, remove_node: {node: n2, force: false}}
  - {at: 473s, rm: {name: d4, volumes: false}}
  - {at: 489s, kill: n2}
  - {at: 496s, join: [{name: n4, labels: {rack: r2}, resources: {cpu: 2, memory: 8g}}]}
  - {at: 505s, scale: {name: d4, replicas: 0}}
  - {at: 590s, set: {scheduler: spread}}
  - {at: 609s, rm: {name: d4, volumes: true}}
  - {at: 685s, kill: n2}
  - {at: 704s, revive: n2}
  - {at: 724s, migrate: {deployment: d3, replica: 0, target: n1}}
  - {at: 734s, disconnect: n2}
  - {at: 923s, join: [{name: n5, labels: {rack: r2}, resources: {cpu: 2, memory: 8g, gpu: 2}}]}
  - {at: 968s, network: {}}
  - {at: 968s, mend: n1}
  - {at: 968s, revive: n1}
  - {at: 968s, mend: n2}
  - {at: 968s, revive: n2}
  - {at: 968s, mend: n3}
  - {at: 968s, mend: n4}
  - {at: 968s, revive: n4}
  - {at: 968s, mend: n5}
  - {at: 968s, revive: n5}
until: 15368s
