apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -router
labels:
  - pairs: {app.kubernetes.io/component: router}
    includeSelectors: true
resources:
  - ../../template
