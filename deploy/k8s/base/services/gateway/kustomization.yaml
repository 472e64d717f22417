apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -gateway
labels:
  - pairs: {app.kubernetes.io/component: gateway}
    includeSelectors: true
resources:
  - ../../template
  - service.yaml
patches:
  - target: {kind: NetworkPolicy}
    patch: |
      - op: add
        path: /spec/ingress/0/from/-
        value:
          namespaceSelector:
            matchLabels: {crosspoll/ingress: "true"}
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value:
          name: CROSSPOLL_OWNER_TOKEN
          valueFrom:
            secretKeyRef: {name: crosspoll, key: OWNER_TOKEN}
      # Requests keep coming until the ingress controller has heard that the pod is going.
      - op: add
        path: /spec/template/spec/containers/0/lifecycle
        value:
          preStop:
            sleep: {seconds: 5}
