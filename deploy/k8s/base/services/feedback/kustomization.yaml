apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -feedback
labels:
  - pairs: {app.kubernetes.io/component: feedback}
    includeSelectors: true
resources:
  - ../../template
