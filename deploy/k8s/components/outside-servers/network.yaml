# Lets the services reach servers outside the namespace. Narrow it to where yours are.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: outside-servers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: crosspoll}
  policyTypes: [Egress]
  egress:
    - ports:
        - port: 4222
        - port: 5432
        - port: 6379
