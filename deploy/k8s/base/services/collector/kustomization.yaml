apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -collector
labels:
  - pairs: {app.kubernetes.io/component: collector}
    includeSelectors: true
resources:
  - ../../template
patches:
  - target: {kind: NetworkPolicy}
    patch: |
      # Users choose the feeds' addresses, so it may reach public ones alone.
      - op: add
        path: /spec/egress/-
        value:
          to:
            - ipBlock:
                cidr: 0.0.0.0/0
                except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
            - ipBlock:
                cidr: 2000::/3
  - target: {kind: Deployment}
    patch: |
      # It parses whole calendars.
      - op: replace
        path: /spec/template/spec/containers/0/resources/limits/memory
        value: 1Gi
