nodes: [{name: n, resources: {cpu: 4, memory: 8g}}]
deployments:
  - {name: worker, stop_delay: 30s}
  - {name: web, ports: [80]}
  - {name: proxied, ports: [80], stop_delay: 30s}
events:
  - {at: 1m, stop: worker}
  - {at: 1m, stop: web}
  - {at: 1m, stop: proxied}
  # A program takes 1 s to exit, and one without ports has no delay.
  - {at: 1m2s, expect: {pods_on: {n: 2}, running: {web: 0, proxied: 0}}}
  - {at: 1m3s, expect: {pods_on: {n: 1}}}
  - {at: 1m30s, expect: {pods_on: {n: 1}}}
  - {at: 1m31s, expect: {pods_on: {n: 0}}}
