# Every setting, none at its default. The timers are long, so that nothing changes while a test has no agents.
scheduling:
  algorithm: weighted_score
  weights: {cpu: 0.3, memory: 0.2, disk: 0.1, network: 0.05, load: 0.25, failure: 0.1}
  prefer_distinct_nodes: false
  node_limit_for_feasibility_checks: 50
  rebalance_threshold: 0.9
  rebalance_interval_seconds: 7200
  min_instances_for_rebalance: 50
  constraints: {max_instances_per_node: 40, min_memory_headroom_mb: 128, min_cpu_headroom_percent: 5}
liveness: {heartbeat: 300ms, check: 200ms, not_ready_after: 1h, dead_after: 2h, mass_failure_hold: 3h}
