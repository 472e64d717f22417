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
        # Never `/`: the gateway's /metrics and /health/deep ask for no token.
        paths:
          - path: /v1
            pathType: Prefix
            backend:
              service: {name: crosspoll-gateway, port: {name: http}}
