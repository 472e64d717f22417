# A push server of your own. The overlay sets its host, CROSSPOLL_NTFY_URL and CROSSPOLL_PUBLIC_URL.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - server.yaml
  - network.yaml
patches:
  - path: router.yaml
    target: {kind: Deployment, name: crosspoll-router}
  - target: {kind: NetworkPolicy, name: crosspoll-router}
    patch: |
      - op: add
        path: /spec/egress/-
        value:
          to:
            - podSelector:
                matchLabels: {app.kubernetes.io/name: ntfy}
          ports:
            - port: 2586
