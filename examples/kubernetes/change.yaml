# A new service, which needs most of a node for each pod, and outranks the rest.
apiVersion: apps/v1
kind: Deployment
metadata: {name: search, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      priorityClassName: important
      containers:
        - name: search
          image: shop/search:1
          resources: {requests: {cpu: 3500m, memory: 4Gi}}
