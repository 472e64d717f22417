apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -knowledge
labels:
  - pairs: {app.kubernetes.io/component: knowledge}
    includeSelectors: true
resources:
  - ../../template
patches:
  - target: {kind: NetworkPolicy}
    patch: |
      # To download its models, and the documents whose addresses users give.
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
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: HF_HOME, value: /tmp/models}
      # It holds torch, and the models that embed, rank and judge entailment.
      - op: replace
        path: /spec/template/spec/containers/0/resources/limits/memory
        value: 3Gi
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests/memory
        value: 1536Mi
      - op: replace
        path: /spec/template/spec/volumes/0/emptyDir/sizeLimit
        value: 4Gi
