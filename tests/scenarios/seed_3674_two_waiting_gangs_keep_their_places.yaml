nodes:
  - {name: n1, labels: {rack: r1, class: ssd}, resources: {cpu: 2, memory: 8g}, max_pods: 3}
  - {name: n2, labels: {rack: r3, class: ssd}, resources: {cpu: 4, memory: 8g}}
  - {name: n3, labels: {rack: r1}, resources: {cpu: 4, memory: 8g}, max_pods: 3}
  - {name: n4, labels: {rack: r1, class: ssd, volume.certs: rw}, resources: {cpu: 2, memory: 8g, gpu: 2}}
  - {name: n5, labels: {rack: r2}, resources: {cpu: 4, memory: 8g}}
  - {name: n6, labels: {rack: r1, class: ssd, volume.certs: rw}, resources: {cpu: 4, memory: 8g}}
  - {name: n7, labels: {rack: r1, volume.certs: rw}, resources: {cpu: 4, memory: 8g, gpu: 2}}
config: {scheduling: {algorithm: binpack, keep_room_after: 30s}, projects: {default: {weight: 3, quota: {cpu: 12, gpu: 1.5}}, other: {weight: 3}}}
start_time: 7s
batch_time: 244s
deployments:
  - {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0}, gang: true, env: {V: 1}, resources: {cpu: 0.5}, replicas: 5}
  - {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 1}, gang: true, env: {V: 1}, resources: {cpu: 0.5}, tasks: [{name: t2, command: x, follows_main: true}, {name: t1, command: x, when: after}], replicas: 5, priority: 30}
  - {name: d3, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 1, memory: 2g}, ports: [80], image: app, priority: 30}
  - {name: d4, kind: service, update: {max_surge: 0, max_unavailable: 1}, project: other, env: {V: 1}, resources: {cpu: 2}, replicas: 1, priority: 10, max_per: {node: 2}, anti_affinity_group: g}
events:
  - {at: 16s, reconnect: n6}
  - {at: 32s, mend: n2}
  - {at: 52s, fail_store: 15s}
  - {at: 66s, disconnect: n6}
  - {at: 75s, deploy: {name: d3, kind: system, update: {max_surge: 1, max_unavailable: 1}, env: {V: 1}, resources: {cpu: 1, memory: 2g}, ports: [80], image: app}}
  - {at: 85s, cordon: n2}
  - {at: 104s, break: n3}
  - {at: 109s, kill: n7}
  - {at: 306s, network: {lose: 10, repeat: 20, delay: 2s}}
  - {at: 309s, rm: {name: d3, volumes: false}}
  - {at: 313s, restart_server: 5s}
  - {at: 357s, network: {lose: 40, repeat: 20, delay: 2s}}
  - {at: 496s, fail_store: 2s}
  - {at: 505s, deploy: {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 1}, gang: true, env: {V: 1}, resources: {cpu: 0.5}, tasks: [{name: t2, command: x, follows_main: true}, {name: t1, command: x, when: after}], replicas: 4, spreads: [{attribute: rack}], affinities: [{attribute: class, value: ssd}]}}
  - {at: 510s, drain: {node: n6}}
  - {at: 539s, network: {}}
  - {at: 539s, mend: n1}
  - {at: 539s, revive: n1}
  - {at: 539s, mend: n2}
  - {at: 539s, revive: n2}
  - {at: 539s, mend: n3}
  - {at: 539s, revive: n3}
  - {at: 539s, mend: n4}
  - {at: 539s, revive: n4}
  - {at: 539s, mend: n5}
  - {at: 539s, revive: n5}
  - {at: 539s, mend: n6}
  - {at: 539s, revive: n6}
  - {at: 539s, mend: n7}
  - {at: 539s, revive: n7}
until: 14939s
