nodes:
  - {name: a, labels: {rack: a}, resources: {cpu: 8, memory: 16g}}
  - {name: b, labels: {rack: b}, resources: {cpu: 8, memory: 16g}}
deployments: [job.nomad]
