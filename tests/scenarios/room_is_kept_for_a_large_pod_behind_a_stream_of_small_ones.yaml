# The stream's two pods never end together, so without kept room neither large pod would start before it is over.
nodes:
  - {name: cores, resources: {cpu: 2, memory: 8g}}
  - {name: gpus, pool: gpu, resources: {cpu: 64, memory: 8g, gpu: 8}}
deployments:
  - {name: stream, kind: batch, replicas: 1, resources: {cpu: 1}}
  - {name: jobs, kind: batch, replicas: 4, node_pool: gpu, resources: {gpu: 1}}
events:
  - {at: 2m, scale: {name: stream, replicas: 900}}
  - {at: 2m, scale: {name: jobs, replicas: 900}}
  - {at: 3m, deploy: {name: two-cores, kind: batch, resources: {cpu: 2}}}
  - {at: 3m, deploy: {name: eight-gpus, kind: batch, node_pool: gpu, resources: {gpu: 8}}}
  - {at: 3m, deploy: {name: never, kind: batch, resources: {cpu: 3}}}
  - {at: 14m, expect: {running: {two-cores: 1, eight-gpus: 1}}}
  - {at: 30m, expect: {running: {stream: 2, jobs: 8}}}
