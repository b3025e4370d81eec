nodes: [{name: n, count: 5, resources: {cpu: 8, memory: 8g, gpu: 8}}]
batch_time: 1h
deployments:
  - {name: other, replicas: 3, resources: {gpu: 8}}
  - {name: train, kind: batch, gang: true, replicas: 4, resources: {gpu: 8}}
  - {name: small, replicas: 2, resources: {gpu: 8}}
events:
  - {at: 1m, expect: {running: {train: 0, small: 2}, pending: {train: 4}}}
  - {at: 2m, rm: other}
  - {at: 3m, expect: {running: {train: 0}}}
  - {at: 4m, rm: small}
  - {at: 5m, expect: {running: {train: 4}}}
  - {at: 6m, kill: n-1}
  - {at: 10m, expect: {running: {train: 4}, events: {pod_placed: 13}}}
  - {at: 11m, kill: n-2}
  - {at: 15m, expect: {running: {train: 0}, pending: {train: 4}}}
