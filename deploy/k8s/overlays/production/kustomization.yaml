# It holds no secret, and no pod starts until you create one: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crosspoll
resources:
  - ../../base
components:
  - ../../components/nats
  - ../../components/postgres
  - ../../components/redis
images:
  - {name: crosspoll, newName: crosspoll, newTag: 0.1.0}
configMapGenerator:
  - name: crosspoll
    behavior: merge
    literals:
      - CROSSPOLL_LOG_LEVEL=info
      - CROSSPOLL_PUBLIC_URL=https://crosspoll.example.com
patches:
  - target: {kind: Ingress}
    patch: |
      - {op: replace, path: /spec/rules/0/host, value: crosspoll.example.com}
      - {op: replace, path: /spec/tls/0/hosts/0, value: crosspoll.example.com}
  - target: {kind: StatefulSet}
    patch: |
      - {op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 50Gi}
  - target: {kind: StatefulSet, name: nats}
    patch: |
      # Two copies of the log on one machine would be lost together, and the quorum with them.
      - op: add
        path: /spec/template/spec/affinity
        value:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: nats}
