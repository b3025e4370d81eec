nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: backup, schedule: "*/10 * * * *", overlap: allow}]
events:
  - {at: 1m, deploy: {name: backup, schedule: "*/10 * * * *", overlap: allow, env: {V: 2}, after: migrate}}
  - {at: 21m, expect: {events: {run_started: 2}}}
  - {at: 22m, rollback: backup}
  - {at: 31m, expect: {version: {backup: 1}, events: {run_started: 3}}}
