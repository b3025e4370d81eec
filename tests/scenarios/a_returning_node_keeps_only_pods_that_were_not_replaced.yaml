nodes: [{name: n, count: 2, resources: {cpu: 3, memory: 8g}}]
deployments: [{name: web, replicas: 4, resources: {cpu: 1}}]
config: {scheduling: {rebalance_interval_seconds: 0}}
events:
  - {at: 1m, cordon: n-1, disconnect: n-1}
  - {at: 3m, expect: {status: {n-1: Dead}, running: {web: 3}, most_running: {web: 5}, pending: {web: 1}}}
  - {at: 4m, reconnect: n-1}
  - at: 5m
    expect:
      pods_on: {n-1: 1, n-2: 3}
      scheduling: {n-1: cordoned}
      least_running: {web: 4}
      events: {pod_kept: 1, pod_crashed: 0}
