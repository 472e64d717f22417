apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -safety
labels:
  - pairs: {app.kubernetes.io/component: safety}
    includeSelectors: true
resources:
  - ../../template
