apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - server.yaml
  - network.yaml
configMapGenerator:
  - name: nats
    files: [node.conf, cluster.conf]
patches:
  - path: url.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/name=crosspoll}
  - path: gateway.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/component=gateway}
  - target: {kind: Ingress}
    patch: |
      - op: add
        path: /spec/rules/0/http/paths/-
        value:
          path: /nats
          pathType: Exact
          backend:
            service: {name: nats-devices, port: {name: websocket}}
