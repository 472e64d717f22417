apiVersion: v1
kind: Service
metadata:
  name: ntfy
spec:
  selector: {app.kubernetes.io/name: ntfy}
  ports:
    - {name: http, port: 2586}
---
# ntfy cannot be served under a path, so it has a host of its own.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ntfy
spec:
  tls:
    - hosts: [ntfy.example.com]
      secretName: ntfy-tls
  rules:
    - host: ntfy.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: ntfy, port: {name: http}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ntfy
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: ntfy}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: router}
        - namespaceSelector:
            matchLabels: {crosspoll/ingress: "true"}
      ports:
        - port: 2586
