nodes:
  - {name: n1, labels: {rack: r1, volume.certs: rw}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n2, labels: {rack: r1, class: ssd}, resources: {cpu: 4, memory: 8g}}
  - {name: n3, labels: {rack: r3, volume.certs: rw}, resources: {cpu: 8, memory: 8g}}
  - {name: n4, labels: {rack: r3, class: ssd}, resources: {cpu: 2, memory: 8g}}
  - {name: n5, labels: {rack: r1, class: ssd, volume.certs: rw}, resources: {cpu: 2, memory: 8g}, max_pods: 3}
config: {scheduling: {algorithm: weighted_score, rebalance_threshold: 0.5}, projects: {default: {weight: 1, quota: {cpu: 6}}, other: {weight: 3, guarantee: {cpu: 4}}}}
start_time: 5s
batch_time: 192s
deployments:
  - {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false, canary: 2}, env: {V: 1}, resources: {cpu: 0.5, memory: 2g}, image: app, replicas: 1, anti_affinity_group: g}
  - {name: d2, kind: service, update: {max_surge: 2, max_unavailable: 0, canary: 1}, restart: never, env: {V: 1}, resources: {cpu: 1}, ports: [80], replicas: 6, constraints: [{attribute: rack, operator: '!=', value: r3}]}
  - {name: d3, kind: system, update: {max_surge: 2, max_unavailable: 0, auto_revert: false}, env: {V: 1}, resources: {cpu: 2, gpu: 0.3}, tasks: [{name: t3, command: x, when: before}, {name: t2, command: x, when: before}, {name: t1, command: x, when: after, resources: {cpu: 0.5}}], image: app, priority: 30, node_preference: n2}
events:
  - {at: 123s, crash: {deployment: d3, version: 2, after: 5s, failing_checks: true}}
  - {at: 123s, load: {name: d2, cpu: 928m, noise: 40}}
  - {at: 143s, join: [{name: n6, labels: {rack: r2, class: ssd, volume.certs: rw}, resources: {cpu: 2, memory: 8g}, max_pods: 3}]}
  - {at: 154s, kill: n2}
  - {at: 250s, deploy: {name: d3, kind: system, update: {max_surge: 2, max_unavailable: 0, auto_revert: false}, env: {V: 1}, resources: {cpu: 2, gpu: 0.3}, tasks: [{name: t3, command: x, when: before}, {name: t2, command: x, when: before}, {name: t1, command: x, when: after, resources: {cpu: 0.5}}], image: app}}
  - {at: 255s, deploy: {name: d1, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false, canary: 2}, env: {V: 2}, resources: {cpu: 0.5, memory: 2g, gpu: 0.6}, ports: ['80:80'], tasks: [{name: t3, command: x, when: before, resources: {cpu: 0.5}}, {name: t2, command: x, when: beside}, {name: t1, command: x, when: beside, resources: {cpu: 0.5}}], image: app, replicas: 5}}
  - {at: 270s, migrate: {deployment: d1, replica: 2}}
  - {at: 372s, rebalance: {}}
  - {at: 539s, label: {node: n1, labels: {rack: r2}}}
  - {at: 540s, disconnect: [n1, n2, n3, n4, n5, n6]}
  - {at: 644s, deploy: {name: d2, kind: service, update: {max_surge: 2, max_unavailable: 0, canary: 1}, restart: never, env: {V: 1}, resources: {cpu: 1}, ports: [80], autoscale: {min: 2, max: 3, cpu: 56%, warm_up: 5s, down_after: 60s}, priority: 90, constraints: [{attribute: rack, operator: '!=', value: r1}]}}
  - {at: 655s, deploy: {name: d3, kind: system, update: {max_surge: 2, max_unavailable: 0, auto_revert: false}, env: {V: 2}, resources: {cpu: 0, gpu: 0.5}, image: app, priority: 10}}
  - {at: 655s, load: {name: d2, cpu: 1839m, noise: 0}}
  - {at: 716s, reconnect: n6}
  - {at: 791s, label: {node: n3, labels: {rack: r1}}}
  - {at: 802s, mend: n2}
  - {at: 802s, load: {name: d2, cpu: 613m, noise: 40}}
  - {at: 848s, drain: {node: n1, deadline: 30s}}
  - {at: 877s, kill: n2}
  - {at: 877s, load: {name: d2, cpu: 1666m, noise: 40}}
  - {at: 892s, deploy: {name: d3, kind: system, update: {max_surge: 2, max_unavailable: 0, auto_revert: false}, env: {V: 3}, resources: {cpu: 2}, ports: [80], routes: [{host: a.example}], priority: 30}}
  - {at: 910s, migrate: {deployment: d2, replica: 2}}
  - {at: 930s, fail_store: 2s}
  - {at: 930s, load: {name: d2, cpu: 3230m, noise: 40}}
  - {at: 969s, network: {}}
  - {at: 969s, load: {name: d2, cpu: 5789m, noise: 0}}
  - {at: 969s, mend: n1}
  - {at: 969s, revive: n1}
  - {at: 969s, mend: n2}
  - {at: 969s, revive: n2}
  - {at: 969s, mend: n3}
  - {at: 969s, revive: n3}
  - {at: 969s, mend: n4}
  - {at: 969s, revive: n4}
  - {at: 969s, mend: n5}
  - {at: 969s, revive: n5}
  - {at: 969s, mend: n6}
  - {at: 969s, revive: n6}
until: 15369s
