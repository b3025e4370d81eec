# A service that outlasts the loss of a rack.
name: web
command: [sleep, infinity]  # stands in for your program
replicas: 6
resources: {cpu: 0.5, memory: 256m}
spreads:
  - attribute: rack
