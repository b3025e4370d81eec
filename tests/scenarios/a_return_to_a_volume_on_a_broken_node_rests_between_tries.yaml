nodes: [{name: a, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: db, volumes: [{name: v}], restart: never}]
events:
  - {at: 1m, deploy: {name: db, node_preference: a-2}}
  - {at: 2m, break: a-1}
  - {at: 3m, rollback: db}
  - {at: 7m30s, expect: {running: {db: 1}, events: {move_given_up: 5}}}
  - {at: 8m30s, mend: a-1}
  - {at: 10m, expect: {pods_on: {a-1: 1, a-2: 0}}}
