nodes:
  - {name: n1, labels: {rack: r1}, resources: {cpu: 4, memory: 8g}}
  - {name: n2, labels: {rack: r1, class: ssd, volume.certs: rw}, resources: {cpu: 2, memory: 8g, gpu: 2}}
  - {name: n3, labels: {rack: r1}, resources: {cpu: 8, memory: 8g}}
  - {name: n4, labels: {rack: r3, volume.certs: rw}, resources: {cpu: 2, memory: 8g}}
  - {name: n5, labels: {rack: r2, volume.certs: rw}, resources: {cpu: 8, memory: 8g}}
  - {name: n6, labels: {rack: r2, volume.certs: rw}, resources: {cpu: 2, memory: 8g}}
config: {scheduling: {algorithm: weighted_score}, projects: {default: {weight: 1, quota: {cpu: 6}}, other: {weight: 1, guarantee: {cpu: 4}}}}
start_time: 2s
batch_time: 112s
deployments:
  - {name: d1, kind: service, update: {max_surge: 0, max_unavailable: 1}, restart: never, env: {V: 1}, resources: {cpu: 1, gpu: 0.6}, replicas: 4, spreads: [{attribute: rack}], constraints: [{attribute: rack, operator: '!=', value: r3}], anti_affinity_group: g}
  - {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 2}, sticky: true, replicas: 5, affinities: [{attribute: class, value: ssd}]}
events:
  - {at: 8s, run: d2}
  - {at: 8s, load: {name: d2, cpu: 2257m, noise: 0}}
  - {at: 13s, disconnect: n3}
  - {at: 13s, load: {name: d2, cpu: 2202m, noise: 40}}
  - {at: 172s, disconnect: n2}
  - {at: 187s, use: {node: n6, cpu: 1}}
  - {at: 266s, crash: {deployment: d2, version: 2, after: 0s, failing_checks: true}}
  - {at: 266s, load: {name: d2, cpu: 4977m, noise: 40}}
  - {at: 269s, deploy: {name: d3, kind: service, update: {max_surge: 1, max_unavailable: 0, deadline: 90s}, after: d1, env: {V: 1}, resources: {cpu: 1}, volumes: [{name: data, mount: /data}], tasks: [{name: t2, command: x, awaited: true, resources: {cpu: 0.5}}, {name: t1, command: x, when: before}], replicas: 4, spreads: [{attribute: rack}], max_per: {node: 2}, affinities: [{attribute: class, value: ssd}]}}
  - {at: 284s, promote: d1}
  - {at: 286s, promote: d3}
  - {at: 320s, drain: {node: n6, deadline: 30s}}
  - {at: 329s, change_input: d2}
  - {at: 347s, join: [{name: n7, labels: {rack: r2, volume.certs: rw}, resources: {cpu: 2, memory: 8g}}]}
  - {at: 366s, rebalance: {source: n3}}
  - {at: 366s, load: {name: d2, cpu: 1598m, noise: 0}}
  - {at: 464s, run: d2}
  - {at: 469s, rebalance: {}}
  - {at: 485s, network: {lose: 10, repeat: 20, delay: 2s}}
  - {at: 495s, rebalance: {}}
  - {at: 515s, migrate: {deployment: d2, replica: 2, target: n5}}
  - {at: 515s, rm: {name: d3, volumes: true}}
  - {at: 515s, load: {name: d2, cpu: 4718m, noise: 40}}
  - {at: 534s, kill: n6}
  - {at: 541s, drain: {node: n3}}
  - {at: 544s, deploy: {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 1}, env: {V: 2}, resources: {cpu: 0, memory: 2g}, volumes: [{host_volume: certs}], replicas: 5}}
  - {at: 636s, remove_node: {node: n6, force: true}}
  - {at: 702s, break: n5}
  - {at: 814s, network: {}}
  - {at: 814s, load: {name: d2, cpu: 4019m, noise: 0}}
  - {at: 814s, mend: n1}
  - {at: 814s, revive: n1}
  - {at: 814s, mend: n2}
  - {at: 814s, revive: n2}
  - {at: 814s, mend: n3}
  - {at: 814s, revive: n3}
  - {at: 814s, mend: n4}
  - {at: 814s, revive: n4}
  - {at: 814s, mend: n5}
  - {at: 814s, revive: n5}
  - {at: 814s, mend: n6}
  - {at: 814s, mend: n7}
  - {at: 814s, revive: n7}
until: 15214s
