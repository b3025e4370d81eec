# A rack loses power and returns, and then the service is updated.
#
#   berth simulate examples/rack-outage.yaml
nodes: nodes.yaml
deployments: [web.yaml]
events:
  - {at: 1m, kill: {rack: r2}}
  - {at: 90s, expect: {running: {web: 4}}}  # its nodes are not yet given up for dead
  - {at: 3m, expect: {running: {web: 6}}}
  - {at: 4m, revive: {rack: r2}}
  - {at: 4m30s, rebalance: {}}
  - at: 10m
    deploy:
      name: web
      command: [sleep, infinity]
      env: {RELEASE: "2"}
      replicas: 6
      resources: {cpu: 0.5, memory: 256m}
      spreads: [{attribute: rack}]
  - {at: 14m, expect: {running: {web: 6}}}
until: 15m
