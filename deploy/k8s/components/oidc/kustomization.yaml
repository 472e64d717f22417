# Sign-in through an OpenID provider. The overlay sets the other CROSSPOLL_OIDC_* variables.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: NetworkPolicy, name: crosspoll-gateway}
    patch: |
      - op: add
        path: /spec/egress/-
        value:
          to:
            - ipBlock:
                cidr: 0.0.0.0/0
                except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
            - ipBlock:
                cidr: 2000::/3
          ports:
            - port: 443
  - target: {kind: Deployment, name: crosspoll-gateway}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value:
          name: CROSSPOLL_OIDC_CLIENT_SECRET
          valueFrom:
            secretKeyRef: {name: crosspoll-oidc, key: CLIENT_SECRET}
