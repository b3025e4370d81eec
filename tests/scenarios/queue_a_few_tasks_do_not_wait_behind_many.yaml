nodes: [{name: n, count: 2, resources: {cpu: 8, memory: 8g}}]
config: {projects: {big: {weight: 1}}}
deployments: [{project: big, name: many, kind: batch, replicas: 500, resources: {cpu: 1}}]
events:
  - {at: 1m, deploy: {project: small, name: few, kind: batch, replicas: 4, resources: {cpu: 1}}}
  - {at: 6m, expect: {running: {few: 4, many: 12}}}
  - {at: 11m, expect: {succeeded: {few: 4}, running: {many: 16}}}
