nodes: [{name: n, resources: {cpu: 10, memory: 8g}}]
config: {projects: {a: {guarantee: {cpu: 6}, quota: {cpu: 9}}, b: {guarantee: {cpu: 5}}}}
deployments: [{project: a, name: first, replicas: 10, resources: {cpu: 1}}]
events:
  - {at: 1m, expect: {running: {first: 9}}}
  - {at: 2m, deploy: {project: b, name: second, replicas: 8, resources: {cpu: 1}}}
  - {at: 5m, expect: {running: {first: 6, second: 4}, events: {pod_preempted: 3}}}
