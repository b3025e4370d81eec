nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
config: {scheduling: {keep_room_after: 1m}}
batch_time: 20m
deployments:
  - {name: first, kind: batch, time_limit: 30m, resources: {cpu: 2}}
  - {name: large, kind: batch, resources: {cpu: 4}}
events:
  - {at: 2m, deploy: {name: long, kind: batch, time_limit: 1h, resources: {cpu: 1}}}
  - {at: 2m, deploy: {name: short, kind: batch, time_limit: 25m, resources: {cpu: 1}}}
  - {at: 3m, expect: {running: {short: 1, long: 0}}}
  - {at: 23m, expect: {running: {large: 1, long: 0}}}
