apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: crosspoll
spec:
  tls:
    - hosts: [crosspoll.example.com]
      secretName: crosspoll-tls
  rules:
    - host: crosspoll.example.com
      http:
        # Never `/` as a prefix: the gateway's /metrics and /health/deep ask for no token.
        paths:
          - path: /
            pathType: Exact
            backend:
              service: {name: crosspoll-gateway, port: {name: http}}
          - path: /app
            pathType: Prefix
            backend:
              service: {name: crosspoll-gateway, port: {name: http}}
          - path: /v1
            pathType: Prefix
            backend:
              service: {name: crosspoll-gateway, port: {name: http}}
