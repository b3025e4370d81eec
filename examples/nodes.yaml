# Six machines in three racks of unequal size.
#
#   berth place --nodes examples/nodes.yaml examples/web.yaml
nodes:
  - name: small  # with `count`, these are small-1 to small-3
    count: 3
    labels: {rack: r1}
    resources: {cpu: 4, memory: 8g}
  - name: medium
    count: 2
    labels: {rack: r2}
    resources: {cpu: 8, memory: 16g}
  - name: large
    labels: {rack: r3}
    resources: {cpu: 16, memory: 64g}
    used: {cpu: 2, memory: 6g}  # by things that Berth does not run
