# Tightlink on PostgreSQL and Redis. See docs/deployment.md.
name: tightlink

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://tightlink@postgres/tightlink
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in the environment or in .env}
    REDIS_URL: redis://redis:6379/0
    TIGHTLINK_SECRET_KEY: ${TIGHTLINK_SECRET_KEY:-}
    TIGHTLINK_ALLOWED_HOSTS: ${TIGHTLINK_ALLOWED_HOSTS:-localhost},127.0.0.1
    TIGHTLINK_CSRF_ORIGINS: ${TIGHTLINK_CSRF_ORIGINS:-}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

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
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/')"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  # A worker for each queue, so that an import or an encoding never delays the next mention.
  worker-quick:
    <<: *app
    command: tightlink worker --queues quick

  worker-bulk:
    <<: *app
    command: tightlink worker --queues bulk

  worker-gpu:
    <<: *app
    command: tightlink worker --queues gpu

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
