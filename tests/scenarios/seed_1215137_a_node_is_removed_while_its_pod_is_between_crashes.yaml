nodes:
  - {name: n1, labels: {rack: r1, class: ssd}, resources: {cpu: 2, memory: 8g}, max_pods: 3}
  - {name: n2, labels: {rack: r3, class: ssd}, resources: {cpu: 8, memory: 8g}}
  - {name: n3, labels: {rack: r2, class: ssd}, resources: {cpu: 4, memory: 8g}}
  - {name: n4, labels: {rack: r3, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n5, labels: {rack: r1}, resources: {cpu: 8, memory: 8g}}
  - {name: n6, labels: {rack: r3, class: ssd}, resources: {cpu: 4, memory: 8g, gpu: 2}}
  - {name: n7, labels: {rack: r1}, resources: {cpu: 8, memory: 8g}, max_pods: 3}
  - {name: n8, labels: {rack: r1}, resources: {cpu: 2, memory: 8g}}
  - {name: n9, labels: {rack: r1, class: ssd}, resources: {cpu: 4, memory: 8g}}
config: {scheduling: {algorithm: spread}}
start_time: 8s
batch_time: 294s
deployments:
  - {name: d1, kind: batch, update: {max_surge: 1, max_unavailable: 1, deadline: 90s}, env: {V: 1}, resources: {cpu: 1, memory: 2g}, replicas: 3}
  - {name: d2, kind: service, update: {max_surge: 1, max_unavailable: 0, auto_revert: false}, env: {V: 1}, resources: {cpu: 1}, ports: [80], replicas: 4, priority: 30, spreads: [{attribute: rack, max_skew: 1}]}
events:
  - {at: 16s, drain: {node: n7}}
  - {at: 18s, start: d2}
  - {at: 18s, revive: n4}
  - {at: 34s, break: n3}
  - {at: 48s, deploy: {name: d3, kind: service, update: {max_surge: 1, max_unavailable: 0}, env: {V: 1}, resources: {cpu: 0, memory: 2g}, ports: ['80:80'], replicas: 3, priority: 10, affinities: [{attribute: class, value: ssd}], node_preference: n7}}
  - {at: 50s, network: {lose: 0, repeat: 20, delay: 0s}}
  - {at: 60s, reconnect: n2}
  - {at: 70s, remove_node: {node: n3, force: false}}
  - {at: 80s, label: {node: n8, labels: {rack: r1}}}
  - {at: 91s, disconnect: [n1, n2, n3, n4, n5, n6, n7, n8, n9]}
  - {at: 159s, network: {}}
  - {at: 159s, mend: n1}
  - {at: 159s, revive: n1}
  - {at: 159s, mend: n2}
  - {at: 159s, revive: n2}
  - {at: 159s, mend: n3}
  - {at: 159s, revive: n3}
  - {at: 159s, mend: n4}
  - {at: 159s, revive: n4}
  - {at: 159s, mend: n5}
  - {at: 159s, revive: n5}
  - {at: 159s, mend: n6}
  - {at: 159s, revive: n6}
  - {at: 159s, mend: n7}
  - {at: 159s, revive: n7}
  - {at: 159s, mend: n8}
  - {at: 159s, revive: n8}
  - {at: 159s, mend: n9}
  - {at: 159s, revive: n9}
until: 14559s
