# With more than 100 nodes, only the most promising are looked into.
nodes:
  - {name: small, count: 60, labels: {size: small}, resources: {cpu: 4, memory: 8g}}
  - {name: dear, count: 60, labels: {size: dear}, resources: {cpu: 4, memory: 8g}}
  - {name: whole, count: 3, labels: {size: whole}, resources: {cpu: 4, memory: 8g}}
deployments:
  - {name: many, priority: 10, replicas: 240, resources: {cpu: 1}, constraints: [{attribute: size, value: small}]}
  - {name: valued, priority: 20, replicas: 60, resources: {cpu: 4}, constraints: [{attribute: size, value: dear}]}
  - {name: few, priority: 10, replicas: 3, resources: {cpu: 4}, constraints: [{attribute: size, value: whole}]}
events:
  - {at: 1m, deploy: {name: urgent, priority: 90, replicas: 5, resources: {cpu: 4}}}
  - {at: 3m, expect: {running: {urgent: 5, few: 0, many: 232, valued: 60}}}
