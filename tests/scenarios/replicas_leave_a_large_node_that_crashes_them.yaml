nodes:
  - {name: big, resources: {cpu: 64, memory: 256g}}
  - {name: n, count: 2, resources: {cpu: 4, memory: 8g}}
events:
  - {at: 0s, break: big}
  - {at: 1s, deploy: {name: web, replicas: 6, resources: {cpu: 1}}}
  - {at: 1m, expect: {running: {web: 6}, pods_on: {big: 0, n-1: 3, n-2: 3}}}
  - {at: 2h, expect: {running: {web: 6}, least_running: {web: 6}, moves: 0}}
until: 2h
