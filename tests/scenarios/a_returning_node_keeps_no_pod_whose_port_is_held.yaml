nodes: [{name: a, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: db, ports: ["80:80"], volumes: [{name: data}]}]
events:
  - {at: 1m, stop: db}
  - {at: 2m, deploy: {name: web, ports: ["80:80"]}}
  - {at: 3m, disconnect: a}
  # The volume binds db to the dead node, where its room and its port are held.
  - {at: 5m, start: db}
  - {at: 6m, reconnect: a}
  - {at: 7m, expect: {running: {db: 1, web: 0}, pending: {web: 1}, events: {pod_kept: 0}}}
