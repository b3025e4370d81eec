nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
batch_time: 1h
deployments:
  - {name: big, replicas: 2, resources: {cpu: 3}}
  - {name: small, node_preference: n-1}
  - {name: job, kind: batch, node_preference: n-1}
events:
  - {at: 1m, drain: {node: n-1, force: true}}
  - at: 2m
    expect:
      scheduling: {n-1: drained}
      least_running: {small: 1, job: 0}
      running: {job: 1}
      pending: {big: 1}
