# Every key of a node.
nodes:
  - name: w
    count: 3
    datacenter: east
    pool: default
    labels: {rack: r1, class: ssd, model: A100}
    resources: {cpu: 8, memory: 16g, disk: 500g, network: 10gbit, gpu: 2}
    used: {cpu: 1.5, memory: 4g}
    max_pods: 20
    pods: 2
    failures: [30s, 5m]
    status: ready
    containers: true
  - {name: plain, resources: {cpu: 16, memory: 64g, gpu: 4}, labels: {model: V100}, containers: false}
  - {name: apart, pool: apps, resources: {cpu: 64, memory: 64g}}
  - {name: silent, status: not_ready, resources: {cpu: 64, memory: 64g}}
  - {name: gone, status: dead, resources: {cpu: 64, memory: 64g}}
  - {name: closed, status: cordoned, resources: {cpu: 64, memory: 64g}}
  - {name: shut, cordoned: true, resources: {cpu: 64, memory: 64g}}
