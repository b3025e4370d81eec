nodes:
  - {name: n1, labels: {rack: r1, class: ssd, volume.certs: rw}, resources: {cpu: 8, memory: 8g}}
  - {name: n2, labels: {rack: r2, volume.certs: rw}, resources: {cpu: 2, memory: 8g}}
  - {name: n3, labels: {rack: r2, class: ssd, volume.certs: rw}, resources: {cpu: 2, memory: 8g, gpu: 2}}
  - {name: n4, labels: {rack: r3, volume.certs: rw}, resources: {cpu: 4, memory: 8g}}
config: {scheduling: {algorithm: spread, rebalance_threshold: 0.5}, projects: {default: {weight: 1, quota: {cpu: 6}, guarantee: {memory: 6g, gpu: 1}}, other: {weight: 1, quota: {cpu: 12, gpu: 1.5}, guarantee: {cpu: 4}}}}
start_time: 8s
batch_time: 146s
deployments:
  - {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false}, env: {V: 1}, resources: {cpu: 2, memory: 2g}, image: app, replicas: 2, priority: 90, constraints: [{attribute: rack, operator: '!=', value: r2}]}
  - {name: d2, kind: service, update: {max_surge: 2, max_unavailable: 0}, after: d1, env: {V: 1}, resources: {cpu: 1}, volumes: [{host_volume: certs}], replicas: 6, priority: 30, constraints: [{attribute: rack, operator: '!=', value: r3}]}
  - {name: d3, kind: service, update: {max_surge: 2, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 1}, replicas: 1, spreads: [{attribute: rack, max_skew: 1}], max_per: {node: 2}}
events:
  - {at: 11s, network: {lose: 0, repeat: 20, delay: 0s}}
  - {at: 11s, load: {name: d1, cpu: 5656m, noise: 40}}
  - {at: 22s, drain: {node: n2, deadline: 30s}}
  - {at: 159s, use: {node: n4, cpu: 0}}
  - {at: 176s, deploy: {name: d3, kind: service, update: {max_surge: 2, max_unavailable: 0}, env: {V: 2}, resources: {cpu: 1}, image: app, replicas: 6, max_per: {node: 1}, anti_affinity_group: g}}
  - {at: 176s, load: {name: d1, cpu: 1204m, noise: 40}}
  - {at: 178s, revive: n3}
  - {at: 197s, drain: {node: n4, deadline: 30s}}
  - {at: 215s, scale: {name: d3, replicas: 4}}
  - {at: 220s, migrate: {deployment: d2, replica: 0, target: n4, discard_volumes: true}}
  - {at: 235s, set: {scheduler: least_waste}}
  - {at: 235s, load: {name: d1, cpu: 3380m, noise: 0}}
  - {at: 340s, uncordon: n4}
  - {at: 340s, load: {name: d1, cpu: 1703m, noise: 40}}
  - {at: 494s, deploy: {name: d3, kind: service, update: {max_surge: 2, max_unavailable: 0}, env: {V: 3}, resources: {cpu: 0}, ports: [80], volumes: [{name: data, mount: /data}], exclusive: x, replicas: 4, priority: 90}}
  - {at: 528s, label: {node: n1, labels: {rack: r1}}}
  - {at: 555s, break: n1}
  - {at: 555s, uncordon: n2}
  - {at: 569s, uncordon: n2}
  - {at: 743s, revive: n1}
  - {at: 743s, load: {name: d1, cpu: 282m, noise: 40}}
  - {at: 760s, migrate: {deployment: d2, replica: 0, discard_volumes: true}}
  - {at: 762s, rm: {name: d3, volumes: true}}
  - {at: 940s, drain: {node: n4}}
  - {at: 940s, load: {name: d1, cpu: 2169m, noise: 40}}
  - {at: 999s, network: {}}
  - {at: 999s, load: {name: d1, cpu: 2976m, noise: 0}}
  - {at: 999s, mend: n1}
  - {at: 999s, revive: n1}
  - {at: 999s, mend: n2}
  - {at: 999s, revive: n2}
  - {at: 999s, mend: n3}
  - {at: 999s, revive: n3}
  - {at: 999s, mend: n4}
  - {at: 999s, revive: n4}
until: 15399s
