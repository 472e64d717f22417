# Production, with sign-in through the team's provider and a push server of its own.
# Either component works without the other. Each needs a Secret: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crosspoll
resources:
  - ../production
components:
  - ../../components/oidc
  - ../../components/ntfy
configMapGenerator:
  - name: crosspoll
    behavior: merge
    literals:
      - CROSSPOLL_OIDC_ISSUER=https://id.example.com
      - CROSSPOLL_OIDC_CLIENT_ID=crosspoll
      - CROSSPOLL_OIDC_USERS=email=*@example.com
      - CROSSPOLL_OIDC_OPERATORS=groups=crosspoll-operators
      - CROSSPOLL_NTFY_URL=https://ntfy.example.com
patches:
  - target: {kind: Ingress, name: ntfy}
    patch: |
      - {op: replace, path: /spec/rules/0/host, value: ntfy.example.com}
      - {op: replace, path: /spec/tls/0/hosts/0, value: ntfy.example.com}
