nodes: [{name: n, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: ring, gang: true, replicas: 2, resources: {cpu: 4}}]
events:
  - {at: 1m, set: {projects: {default: {quota: {cpu: 4}}}}}
  - {at: 2m, restart: ring}
  - {at: 5m, expect: {least_running: {ring: 2}}}
