# What every service has. Each folder in ../services gives it a name and a component label.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - scaling.yaml
  - network-policy.yaml
labels:
  - pairs: {app.kubernetes.io/name: crosspoll}
    includeSelectors: true
