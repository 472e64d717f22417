apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -predictor
labels:
  - pairs: {app.kubernetes.io/component: predictor}
    includeSelectors: true
resources:
  - ../../template
