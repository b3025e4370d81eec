nodes:
  - {name: a, count: 2, labels: {zone: a}, resources: {cpu: 4, memory: 8g}}
  - {name: b, count: 2, labels: {zone: b}, resources: {cpu: 8, memory: 16g}}
  - {name: c, labels: {zone: c}, resources: {cpu: 4, memory: 8g}}
deployments: [&web {name: web, replicas: 5, resources: {cpu: 1}, spreads: [{attribute: zone}]}]
events:
  - {at: 1m, deploy: {<<: *web, env: {V: 2}}}
  - at: 4m
    expect:
      spread: {web: {zone: [2, 2, 1]}}
      least_running: {web: 5}
      most_running: {web: 6}
      events: {update_completed: 1, pod_placed: 10}
