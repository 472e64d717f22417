apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -router
labels:
  - pairs: {app.kubernetes.io/component: router}
    includeSelectors: true
resources:
  - ../../template
patches:
  - target: {kind: NetworkPolicy}
    patch: |
      # Users choose their channels' addresses, so it may reach public ones alone.
      - op: add
        path: /spec/egress/-
        value:
          to:
            - ipBlock:
                cidr: 0.0.0.0/0
                except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
            - ipBlock:
                cidr: 2000::/3
