apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -dpo-exporter
labels:
  - pairs: {app.kubernetes.io/component: dpo_exporter}
    includeSelectors: true
resources:
  - ../../template
