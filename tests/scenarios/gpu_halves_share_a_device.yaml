nodes: [{name: n, resources: {cpu: 8, memory: 8g, gpu: 2}}]
deployments:
  - {name: half, replicas: 2, resources: {gpu: 0.5}}
  - {name: whole, resources: {gpu: 1}}
  - {name: late, resources: {gpu: 0.1}}
events:
  - {at: 1m, expect: {running: {half: 2, whole: 1}, pending: {late: 1}}}
  - {at: 2m, scale: {name: half, replicas: 1}}
  - {at: 3m, expect: {running: {late: 1}}}
