# docker compose up, then: docker compose exec web curatorium user add NAME --role admin
# With a GPU: docker compose --profile gpu up --scale model-worker=0

x-curatorium: &curatorium
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://curatorium@/curatorium?host=/run/postgresql
    REDIS_URL: redis://redis:6379/0
    CURATORIUM_URL: ${CURATORIUM_URL:-}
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
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  # It has no network, and is reached only through the shared socket, so there is no password to leave at a default.
  postgres:
    image: postgres:17
    restart: unless-stopped
    network_mode: none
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
