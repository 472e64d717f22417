# One machine, one container a service. See docs/kubernetes.md.
name: crosspoll

x-container: &container
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  logging: {driver: local}  # It rotates, and the default does not.

x-environment: &environment
  CROSSPOLL_HOST: 0.0.0.0
  CROSSPOLL_PORT: "8640"
  CROSSPOLL_NATS_URL: nats://svc:${NATS_SVC_PASSWORD:?}@nats:4222
  CROSSPOLL_POSTGRES_URL: postgresql://crosspoll:${POSTGRES_PASSWORD:?}@postgres:5432/crosspoll
  CROSSPOLL_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
  CROSSPOLL_SECRET_KEY: ${SECRET_KEY:?}
  CROSSPOLL_PUBLIC_URL: ${PUBLIC_URL:-}
  CROSSPOLL_CACHE: /tmp/cache  # The usual place, under its home, is read-only.

x-searches: &searches
  TAVILY_API_KEY: ${TAVILY_API_KEY:-}
  NEWSAPI_KEY: ${NEWSAPI_KEY:-}
  JINA_API_KEY: ${JINA_API_KEY:-}
  CROSSPOLL_SEARXNG_URL: ${CROSSPOLL_SEARXNG_URL:-}
  CROSSPOLL_TAVILY_ALLOWANCE: ${CROSSPOLL_TAVILY_ALLOWANCE:-}
  CROSSPOLL_NEWSAPI_ALLOWANCE: ${CROSSPOLL_NEWSAPI_ALLOWANCE:-}
  CROSSPOLL_JINA_ALLOWANCE: ${CROSSPOLL_JINA_ALLOWANCE:-}
  CROSSPOLL_SEARXNG_ALLOWANCE: ${CROSSPOLL_SEARXNG_ALLOWANCE:-}

x-service: &service
  <<: *container
  build:
    context: .
    args: [TORCH_CPU_INDEX]
  environment: *environment
  # No waiting on their health: a service retries until they answer.
  depends_on: [nats, postgres, redis]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import urlopen; urlopen("http://localhost:8640/health/ready")
    interval: 10s
    start_period: 5m

services:
  collector: {<<: *service, command: [serve, collector]}
  predictor:
    <<: *service
    command: [serve, predictor]
    environment: &with-model-keys
      <<: *environment
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}
      CROSSPOLL_OLLAMA_URL: ${CROSSPOLL_OLLAMA_URL:-}
      CROSSPOLL_COMPATIBLE_URL: ${CROSSPOLL_COMPATIBLE_URL:-}
      CROSSPOLL_COMPATIBLE_KEY: ${CROSSPOLL_COMPATIBLE_KEY:-}
      CROSSPOLL_MODEL_PRICES: ${CROSSPOLL_MODEL_PRICES:-}
  safety: {<<: *service, command: [serve, safety]}
  router: {<<: *service, command: [serve, router]}
  feedback: {<<: *service, command: [serve, feedback]}
  preferences: {<<: *service, command: [serve, preferences], environment: *with-model-keys}
  dpo_exporter: {<<: *service, command: [serve, dpo_exporter]}
  analyst:
    <<: *service
    command: [serve, analyst]
    environment:
      <<: [*with-model-keys, *searches]
      CROSSPOLL_MIROFISH_URL: ${CROSSPOLL_MIROFISH_URL:-}
  knowledge:
    <<: *service
    command: [serve, knowledge]
    environment:
      <<: *environment
      HF_HOME: /models
    volumes:
      - models:/models
  domain_pack:
    <<: *service
    command: [serve, domain_pack]
    environment:
      <<: [*environment, *searches]
      ALPHAVANTAGE_API_KEY: ${ALPHAVANTAGE_API_KEY:-}
      CROSSPOLL_ALPHAVANTAGE_ALLOWANCE: ${CROSSPOLL_ALPHAVANTAGE_ALLOWANCE:-}
      CROSSPOLL_SEC_CONTACT: ${CROSSPOLL_SEC_CONTACT:-}
  learning_scheduler:
    <<: *service
    command: [serve, learning_scheduler]
    environment:
      <<: [*with-model-keys, *searches]
  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *environment
      CROSSPOLL_OWNER_TOKEN: ${OWNER_TOKEN:?}
      CROSSPOLL_NATS_AUTH_URL: nats://auth:${NATS_AUTH_PASSWORD:?}@nats:4222
      CROSSPOLL_NATS_SYS_URL: nats://sys:${NATS_SYS_PASSWORD:?}@nats:4222
      CROSSPOLL_NATS_ISSUER_SEED: ${NATS_ISSUER_SEED:?}
      CROSSPOLL_DEVICE_WEBSOCKET_URL: ws://127.0.0.1:8641
      CROSSPOLL_OIDC_ISSUER: ${OIDC_ISSUER:-}
      CROSSPOLL_OIDC_CLIENT_ID: ${OIDC_CLIENT_ID:-}
      CROSSPOLL_OIDC_CLIENT_SECRET: ${OIDC_CLIENT_SECRET:-}
      CROSSPOLL_OIDC_NAME: ${OIDC_NAME:-}
      CROSSPOLL_OIDC_SCOPES: ${OIDC_SCOPES:-}
      CROSSPOLL_OIDC_USERS: ${OIDC_USERS:-}
      CROSSPOLL_OIDC_OPERATORS: ${OIDC_OPERATORS:-}
      CROSSPOLL_OIDC_SESSION_HOURS: ${OIDC_SESSION_HOURS:-}
    # On loopback, because it speaks plain HTTP and /metrics asks for no token.
    ports: ["127.0.0.1:8640:8640"]

  nats:
    <<: *container
    image: nats:2.10.27-alpine
    entrypoint: [nats-server, --config, /etc/nats/node.conf]
    environment:
      # NATS parses a variable's value, and without quotes would take 4e2f… for a number.
      SVC_PASSWORD: '"${NATS_SVC_PASSWORD:?}"'
      SYS_PASSWORD: '"${NATS_SYS_PASSWORD:?}"'
      AUTH_PASSWORD: '"${NATS_AUTH_PASSWORD:?}"'
      ISSUER: ${NATS_ISSUER:?}
    # The WebSocket, which admits devices alone.
    ports: ["127.0.0.1:8641:8080"]
    volumes:
      - ./deploy/k8s/components/nats/node.conf:/etc/nats/node.conf:ro
      - nats:/data

  postgres:
    <<: *container
    image: pgvector/pgvector:0.8.1-pg18
    user: postgres
    command: [postgres, --max_connections=300]
    environment:
      POSTGRES_USER: crosspoll
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes:
      - postgres:/var/lib/postgresql

  redis:
    <<: *container
    image: redis:8.8.0-alpine
    user: redis
    entrypoint: [redis-server, --bind, 0.0.0.0, --requirepass, "${REDIS_PASSWORD:?}", --save, ""]

volumes:
  models:
  nats:
  postgres:
