nodes: [{name: n, count: 4, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 2, resources: {cpu: 1}}]
events:
  - {at: 1m, drain: [n-1, n-2]}
  - at: 3m
    expect:
      least_running: {web: 2}
      most_running: {web: 3}
      scheduling: {n-1: drained, n-2: drained}
      pods_on: {n-3: 1, n-4: 1}
      moves: 2
