# Tightlink on PostgreSQL and Redis. See docs/deployment.md.

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://tightlink@postgres/tightlink
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in the environment or in .env}
    PGCONNECT_TIMEOUT: "5"
    REDIS_URL: redis://redis:6379/0
    TIGHTLINK_ALLOWED_HOSTS: ${TIGHTLINK_ALLOWED_HOSTS:-localhost},127.0.0.1
    WEB_CONCURRENCY: ${WEB_CONCURRENCY:-2}
    # Passed on if the environment or .env sets them.
    TIGHTLINK_SECRET_KEY:
    TIGHTLINK_PUBLIC_URL:
    TIGHTLINK_PROXIES:
    TIGHTLINK_CSRF_ORIGINS:
    TIGHTLINK_EMAIL_URL:
    TIGHTLINK_EMAIL_FROM:
    TIGHTLINK_MAX_UPLOAD_MB:
    TIGHTLINK_TRAIN_QUEUE:
    TIGHTLINK_LOG_LEVEL:
    TIGHTLINK_LEASE_SECONDS:
    TIGHTLINK_PART_CHARACTERS:
    TIGHTLINK_PART_MENTIONS:
    TIGHTLINK_KEEP_VERSIONS:
    TIGHTLINK_KEEP_DAYS:
    TIGHTLINK_S3_BUCKET:
    TIGHTLINK_S3_ENDPOINT:
    TIGHTLINK_S3_PREFIX:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_DEFAULT_REGION:
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *app
  healthcheck:
    test: [CMD-SHELL, "find /tmp/heartbeat -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 60s

services:
  migrate:
    <<: *app
    command: django-admin migrate --no-input
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *app
    ports:
      - ${TIGHTLINK_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  # A worker for each queue, so that an import or an encoding never delays the next mention.
  # On a busy host they give way to the web server, whose share is the default 1024.
  worker-quick:
    <<: *worker
    command: tightlink worker --queues quick --heartbeat /tmp/heartbeat
    cpu_shares: 512

  worker-bulk:
    <<: *worker
    command: tightlink worker --queues bulk --heartbeat /tmp/heartbeat
    cpu_shares: 256

  # The gpu queue on the CPU. The empty profile is the one in force when none is named.
  worker-cpu:
    <<: *worker
    profiles: ["", cpu]
    command: &gpu-queue tightlink worker --queues gpu --heartbeat /tmp/heartbeat
    cpu_shares: 64

  worker-gpu:
    <<: *worker
    profiles: [gpu]
    command: *gpu-queue
    cpu_shares: 64
    build:
      context: .
      args:
        TORCH_INDEX: ""
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tightlink
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it makes a new database, the server answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tightlink]
      interval: 3s
      retries: 20

  # Jobs are rows in PostgreSQL and messages only wake the workers, so Redis keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 20

volumes:
  data:
  postgres:
