nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: db, resources: {cpu: 3}, volumes: [{name: data}]}]
events:
  - {at: 1m, kill: n-1}
  - {at: 5m, deploy: {name: filler, replicas: 3, resources: {cpu: 3}}}
  - {at: 20m, expect: {running: {db: 0, filler: 2}, pending: {db: 1, filler: 1}}}
  - {at: 21m, revive: n-1}
  - {at: 22m, expect: {running: {db: 1, filler: 2}, pods_on: {n-1: 1}, events: {pod_crashed: 0}}}
