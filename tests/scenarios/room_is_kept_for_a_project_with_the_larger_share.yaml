nodes:
  - {name: small, resources: {cpu: 2, memory: 8g}}
  - {name: other, resources: {cpu: 3, memory: 8g}}
config: {projects: {a: {weight: 1}}}
deployments:
  - {project: a, name: web, resources: {cpu: 3}}
  - {project: b, name: stream, kind: batch, resources: {cpu: 1}}
events:
  - {at: 2m, scale: {name: stream, replicas: 900}}
  - {at: 3m, deploy: {project: a, name: large, kind: batch, resources: {cpu: 2}}}
  - {at: 14m, expect: {running: {large: 1}}}
