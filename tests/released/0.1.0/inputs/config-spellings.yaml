scheduler:
  strategy: Binpack
  node-limit-for-feasibility-checks: auto
  weights.disk: -0.2
scheduler.prefer-distinct-nodes: false
