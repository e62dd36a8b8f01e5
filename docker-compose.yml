# docker compose up, then: docker compose exec web curatorium user add NAME --role admin
# With a GPU: docker compose --profile gpu up --scale model-worker=0
# With a GPU, and CulturalPangea served by vLLM: docker compose --profile vllm up

x-curatorium: &curatorium
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://curatorium@/curatorium?host=/run/postgresql
    REDIS_URL: redis://redis:6379/0
    CURATORIUM_URL: ${CURATORIUM_URL:-}
    CURATORIUM_OIDC_ISSUER: ${CURATORIUM_OIDC_ISSUER:-}
    CURATORIUM_OIDC_CLIENT_ID: ${CURATORIUM_OIDC_CLIENT_ID:-}
    CURATORIUM_OIDC_CLIENT_SECRET: ${CURATORIUM_OIDC_CLIENT_SECRET:-}
    CURATORIUM_OIDC_GROUPS: ${CURATORIUM_OIDC_GROUPS:-}
    CURATORIUM_OIDC_GROUPS_CLAIM: ${CURATORIUM_OIDC_GROUPS_CLAIM:-}
    CURATORIUM_OIDC_SCOPES: ${CURATORIUM_OIDC_SCOPES:-}
    CURATORIUM_OIDC_NAME: ${CURATORIUM_OIDC_NAME:-}
    CURATORIUM_PASSWORDS: ${CURATORIUM_PASSWORDS:-}
    HF_TOKEN: ${HF_TOKEN:-}
  volumes:
    - data:/data
    - models:/models
    - postgres-socket:/run/postgresql
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 60s

x-gpu: &gpu
  resources:
    reservations:
      devices:
        - {driver: nvidia, count: 1, capabilities: [gpu]}

x-model-worker: &model-worker
  <<: *curatorium
  command: [worker, --queue, models]
  healthcheck:
    <<: *health
    test: [CMD, curatorium, worker, --check, --queue, models]

services:
  web:
    <<: *curatorium
    command: [serve, --host, 0.0.0.0, --no-workers, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]

  file-worker:
    <<: *curatorium
    command: [worker, --queue, files]
    healthcheck:
      <<: *health
      test: [CMD, curatorium, worker, --check, --queue, files]

  model-worker: *model-worker

  gpu-worker:
    <<: *model-worker
    profiles: [gpu]
    deploy: *gpu

  # Runs once: the folder appears only when it is complete. A profile of that name is left as it is.
  convert:
    <<: *curatorium
    profiles: [vllm]
    restart: "no"
    entrypoint: [sh, -ec]
    command:
      - |
        test -d /models/culturalpangea && exit
        curatorium convert neulab/CulturalPangea-7B /models/culturalpangea
        curatorium model add CulturalPangea --server compose --default || true

  # It has no key, so its port is open to the other services alone.
  vllm:
    image: vllm/vllm-openai:${VLLM_VERSION:-v0.36.0}
    profiles: [vllm]
    restart: unless-stopped
    entrypoint: [vllm, serve]
    command:
      - /models/culturalpangea
      - --served-model-name=CulturalPangea-7B
      - --port=8001
      - --max-model-len=16384
      - '--limit-mm-per-prompt={"image": 3}'
    environment:
      HF_HUB_OFFLINE: "1"
      VLLM_NO_USAGE_STATS: "1"
    expose: ["8001"]
    shm_size: 4gb
    volumes:
      - models:/models:ro
    depends_on:
      convert:
        condition: service_completed_successfully
    deploy: *gpu
    healthcheck:
      <<: *health
      start_period: 10m
      test: [CMD, python3, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:8001'); c.request('GET', '/health'); assert c.getresponse().status == 200"]

  # It has no network, and is reached only through the shared socket, so there is no password to leave at a default.
  postgres:
    image: postgres:17
    restart: unless-stopped
    network_mode: none
    shm_size: 1gb # Docker's 64 MB breaks parallel queries
    environment:
      POSTGRES_USER: curatorium
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/run/postgresql
    healthcheck:
      # Over TCP, which the temporary server of a first start does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, curatorium]
      interval: 5s
      retries: 20

  # Nothing is kept here: the database owns the work.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  models:
  postgres:
  postgres-socket:
