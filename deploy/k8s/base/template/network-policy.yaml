# Services talk to each other only through NATS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: crosspoll
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: crosspoll}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {crosspoll/monitoring: "true"}
      ports:
        - port: 8640
  egress:
    - to:
        # An expression, because Kustomize would add the service's own labels to `matchLabels`.
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [nats, postgres, redis]}
      ports:
        - port: 4222
        - port: 5432
        - port: 6379
