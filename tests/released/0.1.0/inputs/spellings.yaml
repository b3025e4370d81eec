# The other spellings of a spec's keys and values.
x-small: &small {cpu: 500m, memory: 256MB}
deployment: {name: nested}
project: other
image: example/app:1
kind: Batch
expand: yes
restart: Never
ports: 80
network: {public: true, domain: app.example.com, https: true}
resources: {<<: *small, disk: 1.5 GiB, network: 1gbit}
stop_grace: 90
stop_delay: 1h30m
datacenters: east
strategy: Weighted-Score
node_preference: big
node_preference_strength: preferred
constraints:
  - {attribute: "${meta.rack}", operator: "==", value: r1}
  - {attribute: "${attr.kernel.name}", operator: is, value: linux}
  - {attribute: "${node.datacenter}", operator: not, value: north}
  - {attribute: "${node.unique.name}", operator: "!=", value: gone}
  - {attribute: "${node.class}", operator: "=", value: ssd}
  - {attribute: "${node.pool}", operator: not_in, value: "a,b"}
  - {attribute: cores, operator: "<", value: 100}
  - {attribute: cores, operator: "<=", value: 99}
  - {attribute: cores, operator: ">", value: 1}
  - {attribute: cores, operator: ">=", value: 2}
  - {attribute: rack, operator: REGEXP, value: "^r[0-9]"}
  - {attribute: release, operator: semver, value: "~> 1.2"}
  - {attribute: disks, operator: set_contains, value: "a,b"}
  - {attribute: disks, operator: set_contains_all, value: [a]}
  - {attribute: disks, operator: set_contains_any, value: [b, z]}
  - {attribute: rack, operator: is_set}
spreads: {attribute: datacenter, targets: {east: 70%}}
---
- name: portless
  command: exec ./serve
  kind: service
  restart: always
  resources: {memory: 1Gi}
  healthcheck: {command: [./check, --quick]}
- deployment: {name: unchecked}
  image: example/app:1
  healthcheck: {path: /}
