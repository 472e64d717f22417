# For a one-node cluster on a laptop. Its secrets are public: put nothing real in it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crosspoll-dev
resources:
  - ../../base
components:
  - ../../components/nats
  - ../../components/postgres
  - ../../components/redis
images:
  - {name: crosspoll, newTag: dev}
configMapGenerator:
  - name: crosspoll
    behavior: merge
    literals:
      - CROSSPOLL_DEVICE_WEBSOCKET_URL=ws://localhost:8641  # Through a port-forward.
secretGenerator:
  - name: crosspoll
    literals:
      - SECRET_KEY=dev-secret-key
      - OWNER_TOKEN=dev-owner-token
      - NATS_SVC_PASSWORD=dev-svc
      - NATS_SYS_PASSWORD=dev-sys
      - NATS_AUTH_PASSWORD=dev-auth
      - NATS_ISSUER_SEED=SAAGM33SEBSGK5TFNRXXA3LFNZ2CYIDBNZSCA43PEBYHKYTMNFRSCIKTGE
      - NATS_ISSUER=ADZ6K5TWMKDLRHO5QCNTZMJPMW2O263FFUWXRIHOSCNZYCXOHCASDUKP
      - POSTGRES_PASSWORD=dev-postgres
      - REDIS_PASSWORD=dev-redis
patches:
  - target: {kind: Ingress}
    patch: |
      - {op: replace, path: /spec/rules/0/host, value: crosspoll.localhost}
      - {op: replace, path: /spec/tls/0/hosts/0, value: crosspoll.localhost}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 1}
      - {op: replace, path: /spec/maxReplicas, value: 2}
  - target: {kind: Deployment|StatefulSet}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 25m, memory: 128Mi}
