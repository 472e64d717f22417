apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - ingress.yaml
  - services/collector
  - services/predictor
  - services/safety
  - services/router
  - services/feedback
  - services/preferences
  - services/dpo_exporter
  - services/analyst
  - services/knowledge
  - services/domain_pack
  - services/learning_scheduler
  - services/gateway
# Generated, so that its name changes with its contents and a change rolls the pods.
configMapGenerator:
  - name: crosspoll
    literals:
      - CROSSPOLL_HOST=0.0.0.0
      - CROSSPOLL_NATS_REPLICAS=3
      # Every replica has its own pool, and Postgres must have room for them all.
      - CROSSPOLL_POSTGRES_POOL=8
