nodes: [{name: n0, resources: {cpu: 8, memory: 16g}}, {name: n1, resources: {cpu: 16, memory: 8g}}]
config: {scheduling: {rebalance_interval_seconds: 0}}
deployments:
  - {name: d0, replicas: 5, resources: {cpu: 1}}
  - {name: d1, replicas: 3, resources: {cpu: 2, memory: 3g}}
  - {name: d2, replicas: 5, resources: {cpu: 0.5}}
  - {name: d3, replicas: 4, resources: {cpu: 2}}
events:
  - {at: 10s, join: [{name: n2, resources: {cpu: 16, memory: 16g}}, {name: n3, resources: {cpu: 8, memory: 8g}}]}
  - {at: 1m, rebalance: {}}
  - {at: 49m, expect: {moves: 9, events: {move_given_up: 0}}}
  - {at: 50m, rebalance: {}}
  - {at: 59m, expect: {moves: 9}}
