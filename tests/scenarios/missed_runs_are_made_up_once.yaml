nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: backup, schedule: "*/10 * * * *", overlap: allow}]
events:
  - {at: 11m, expect: {events: {run_started: 1}}}
  - {at: 12m, restart_server: 1m}
  - {at: 15m, expect: {events: {run_started: 1}}}
  - {at: 16m, restart_server: 36m}
  - {at: 55m, expect: {events: {run_started: 2}}}
  - {at: 61m, expect: {events: {run_started: 3}}}
