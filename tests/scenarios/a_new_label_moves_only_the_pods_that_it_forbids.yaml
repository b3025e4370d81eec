nodes: [{name: n, count: 3, labels: {disk: ssd}, resources: {cpu: 4, memory: 8g}}]
deployments:
  - {name: web, replicas: 3, constraints: [{attribute: disk, value: ssd}]}
  - {name: db, node_preference: n-1, volumes: [{name: data}], constraints: [{attribute: disk, value: ssd}]}
events:
  - {at: 1m, label: {node: n-1, labels: {disk: hdd}}}
  - {at: 2m, expect: {pods_on: {n-1: 1}, least_running: {web: 3, db: 1}, events: {pod_moved: 1, move_blocked: 1}}}
