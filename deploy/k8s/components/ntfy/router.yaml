# The router publishes inside the cluster. Only phones come through the ingress.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: the-router
spec:
  template:
    spec:
      containers:
        - name: crosspoll
          env:
            - {name: CROSSPOLL_NTFY_INTERNAL_URL, value: "http://ntfy:2586"}
            - name: CROSSPOLL_NTFY_TOKEN
              valueFrom:
                secretKeyRef: {name: crosspoll-ntfy, key: TOKEN}
