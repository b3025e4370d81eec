nodes: [{name: n, count: 3, resources: {cpu: 4, memory: 8g}}]
batch_time: 1m
deployments: [{name: good, kind: batch, replicas: 2}, {name: bad, kind: batch}]
events:
  - {at: 0s, crash: {deployment: bad, after: 5s}}
  - {at: 5m, expect: {events: {pod_succeeded: 2, pod_crashed: 4, pod_placed: 4}}}
  - {at: 6m, restart_server: 10s, kill: n-1}
  - {at: 10m, stop: good}
  - {at: 11m, start: good}
  - {at: 2h, expect: {events: {pod_succeeded: 2, pod_placed: 4}, running: {good: 0, bad: 0}}}
