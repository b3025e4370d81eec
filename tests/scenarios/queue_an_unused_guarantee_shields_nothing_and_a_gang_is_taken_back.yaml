nodes: [{name: n, count: 4, resources: {cpu: 64, memory: 8g, gpu: 8}}]
config: {projects: {a: {guarantee: {gpu: 16, cpu: 128}}, b: {guarantee: {gpu: 16}}}}
deployments:
  - {project: a, name: one, gang: true, replicas: 2, resources: {cpu: 1, gpu: 8}}
  - {project: a, name: two, gang: true, replicas: 2, resources: {cpu: 1, gpu: 8}}
events:
  - {at: 1m, deploy: {project: b, name: three, gang: true, replicas: 2, resources: {gpu: 8}}}
  - {at: 3m, expect: {running: {three: 2}, events: {pod_preempted: 2}}}
