apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - server.yaml
  - network.yaml
patches:
  - path: url.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/name=crosspoll}
