# Every key, event and expectation of a scenario. Events are far apart, so that each expectation meets a settled cluster.
nodes:
  - {name: a, count: 2, labels: {rack: a}, resources: {cpu: 8, memory: 16g}}
  - {name: b, count: 2, labels: {rack: b}, resources: {cpu: 8, memory: 16g}}
config: {scheduling: {rebalance_interval_seconds: 0}}
deployments:
  - {name: web, replicas: 4, resources: {cpu: 1}, spreads: [{attribute: rack}]}
  - {name: db, replicas: 2, volumes: [{name: data}]}
  - {name: spare}
  - {name: once, kind: batch}
  - tabs.csv
pods:
  - {deployment: db, replica: 0, node: a-1}
  - {deployment: db, replica: 1, node: b-1, pending: true}
start_time: 1s
batch_time: 1m
until: 3h
events:
  - at: 5m
    expect:
      running: {web: 4}
      pending: {web: 0}
      version: {web: 1}
      spread: {web: {rack: [2, 2]}}
      status: {a-1: Ready}
      scheduling: {a-1: open}
      events: {node_dead: 0}
      moves: 0
  - {at: 9m, expect: {least_running: {web: 4}, most_running: {web: 4}}}
  - {at: 10m, kill: a-2}
  - {at: 14m, expect: {status: {a-2: Dead}, pods_on: {a-2: 0}}}
  - {at: 15m, revive: [a-2]}
  - {at: 20m, disconnect: {rack: b}}
  - {at: 25m, reconnect: {labels: {rack: b}}}
  - {at: 30m, break: {node: a-2}}
  - {at: 35m, mend: {node: {rack: a}}}
  - {at: 40m, use: {node: a-1, cpu: 2, memory: 1g}}
  - {at: 45m, join: {name: c, labels: {rack: c}, resources: {cpu: 8, memory: 16g}}}
  - {at: 50m, restart_server: 10s}
  - {at: 55m, fail_store: 10s}
  - {at: 60m, network: {lose: 10, repeat: 10, delay: 1s}}
  - {at: 65m, network: }
  - {at: 70m, crash: {deployment: web, version: 2, after: 1s}, deploy: {name: web, replicas: 4, env: {V: "2"}}}
  - {at: 85m, scale: {deployment: web, replicas: 5}}
  - {at: 90m, scale: {name: web, replicas: 3}}
  - {at: 95m, stop: web}
  - {at: 100m, start: web}
  - {at: 105m, restart: web}
  - {at: 110m, rollback: web}
  - {at: 115m, migrate: {deployment: db, replica: 0, target: c, discard_volumes: true}}
  - {at: 120m, rm: {name: db, volumes: true}}
  - {at: 125m, rm: spare}
  - {at: 130m, drain: {node: a-1, deadline: 5m, force: true}}
  - {at: 135m, drain: {node: b-1, keep_pods: true}}
  - {at: 140m, cordon: b-2}
  - {at: 145m, uncordon: [b-1, b-2]}
  - {at: 150m, remove_node: {node: a-1, force: true}}
  - {at: 155m, label: {node: c, labels: {class: ssd}}}
  - {at: 160m, set: {scheduler: binpack}}
  - {at: 165m, rebalance: {source: c}}
  - {at: 170m, rebalance: }
  - {at: 179m, expect: {running: {web: 3}}}
