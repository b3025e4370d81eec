# What the frozen cluster runs. Between them, these deployments set every key of a spec.
project: shop
name: web
command: [sh, -c]
args: ["echo started on ${meta.rack}; exec sleep 600"]
expand: true
replicas: 2
priority: 60
env: {RELEASE: "1", GREETING: "héllo \"there\""}
secrets: [PASSWORD, API_KEY]
directories: [cache, cache/images]
ports: [80, 9090]
volumes:
  - {name: data}
  - {name: spool, scratch: true}
resources: {cpu: 0.25, memory: 64m, disk: 1g, network: 5mbit, licence: 1}
restart: on_failure
stop_grace: 3s
stop_signal: SIGINT
stop_delay: 100ms
healthcheck: {command: "true", interval: 200ms, timeout: 20s, retries: 5, start_period: 2m}
update: {max_surge: 0, max_unavailable: 2, min_healthy: 100ms, deadline: 20m, auto_revert: false}
movable: false
datacenters: [east, "west-*"]
node_pool: apps
constraints:
  - {attribute: class, value: ssd}
  - {attribute: rack, operator: in, value: [r1, r2]}
  - {attribute: kernel.version, operator: version, value: ">= 5.10"}
  - {attribute: broken, operator: is_not_set}
affinities: [{attribute: rack, value: r1, weight: 80}, {attribute: class, operator: "!=", value: ssd, weight: -20}]
spreads: [{attribute: datacenter, weight: 30, targets: {east: 70, west-1: 30}}, {attribute: rack, max_skew: 3}]
max_per: {node: 2, rack: 4}
node_preference: w1
node_preference_strength: required
anti_affinity_group: front
prefer_distinct_nodes: false
strategy: binpack
---
name: box
image: localhost/busybox:1
command: [sh, -c, "echo started; exec sleep 600"]
user: "1000"
node_pool: boxes
stop_grace: 100ms
volumes: [{name: state, mount: /state}, {path: /usr/share, mount: /share, readonly: true}]
update: {min_healthy: 0s}
---
name: watcher
kind: system
command: [sleep, "600"]
node_pool: apps
update: {min_healthy: 0s}
---
name: report
kind: batch
command: "true"
retries: 7
node_pool: apps
node_preference: w1
---
name: doomed
kind: batch
command: exit 3
restart: never
node_pool: apps
node_preference: w1
---
name: huge
command: [sleep, "600"]
ports: ["8443:443"]
resources: {cpu: 64, gpu: 2}
healthcheck: {path: /health}
node_pool: apps
---
name: paused
command: [sleep, "600"]
ports: [5432]
healthcheck: {tcp: true}
node_pool: apps
node_preference: w1
