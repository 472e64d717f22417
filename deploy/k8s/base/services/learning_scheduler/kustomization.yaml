apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -learning-scheduler
labels:
  - pairs: {app.kubernetes.io/component: learning_scheduler}
    includeSelectors: true
resources:
  - ../../template
patches:
  - target: {kind: NetworkPolicy}
    patch: |
      # For hosted models, searches, pages and feeds.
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
            - port: 80
            - port: 443
  - target: {kind: Deployment}
    patch: |
      # Providers' keys, for the services that call them.
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value:
          secretRef: {name: crosspoll-models, optional: true}
      # Keys for searches and market data.
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value:
          secretRef: {name: crosspoll-outside, optional: true}
      # It parses whole pages.
      - op: replace
        path: /spec/template/spec/containers/0/resources/limits/memory
        value: 1Gi
