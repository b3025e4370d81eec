nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: db, replicas: 2, volumes: [{name: data}], env: {V: 1}}]
events:
  - {at: 1m, cordon: n-1}
  - {at: 2m, deploy: {name: db, replicas: 2, volumes: [{name: data}], env: {V: 2}}}
  - {at: 30m, expect: {version: {db: 2}, events: {update_completed: 1, update_failed: 0, pod_stopping: 1}}}
  - {at: 31m, uncordon: n-1}
  - {at: 33m, expect: {running: {db: 2}, events: {pod_stopping: 2}}}
