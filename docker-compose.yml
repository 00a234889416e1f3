# `docker compose up`, then open the link that the web service prints. Settings: docs/deployment.md.
name: holdout

x-environment: &environment
  DATABASE_URL: ${DATABASE_URL:-postgres://holdout@postgres:5432/holdout?passfile=/secrets/pgpass}
  REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
  HOLDOUT_DATA_DIR: /data
  HOLDOUT_PUBLISHED_AT: ${HOLDOUT_PUBLISH:-8000}
  # Passed on when they are set in the shell or in .env.
  HOLDOUT_PUBLIC_URL:
  HOLDOUT_ALLOWED_HOSTS:
  HOLDOUT_TRUSTED_PROXIES:
  HOLDOUT_SECRET_KEY:
  HOLDOUT_METRICS_TOKEN:
  HOLDOUT_S3_URL:
  HOLDOUT_CACHE_BYTES:
  HOLDOUT_EMAIL_URL:
  HOLDOUT_EMAIL_FROM:
  HOLDOUT_VERIFY_EMAIL:
  HOLDOUT_OIDC_ISSUER:
  HOLDOUT_OIDC_CLIENT_ID:
  HOLDOUT_OIDC_CLIENT_SECRET:
  HOLDOUT_OIDC_NAME:
  HOLDOUT_PASSWORD_SIGN_UP:
  HOLDOUT_MAX_RATINGS_BYTES:
  HOLDOUT_INVALID_UPLOAD_LIMIT:
  HOLDOUT_TEAM_STORAGE_BYTES:
  HOLDOUT_LEASE_SECONDS:
  HOLDOUT_LOG_LEVEL:
  HOLDOUT_LOG_FORMAT:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_DEFAULT_REGION:

x-holdout: &holdout
  build: .
  init: true
  restart: unless-stopped
  volumes:
    - data:/data
    - secrets:/secrets:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-timing: &timing
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

services:
  web:
    <<: *holdout
    command: [holdout, web, --host, 0.0.0.0, --port, "8000"]
    environment: *environment
    ports:
      - ${HOLDOUT_PUBLISH:-8000}:8000
    healthcheck:
      <<: *timing
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *holdout
    command: [holdout, worker]
    environment:
      <<: *environment
      HOLDOUT_HEARTBEAT_FILE: /tmp/heartbeat
    healthcheck:
      <<: *timing
      test: [CMD-SHELL, 'find "$$HOLDOUT_HEARTBEAT_FILE" -mmin -1 | grep -q .']

  postgres:
    image: postgres:17
    restart: unless-stopped
    # The first start makes up the password, and leaves it in a volume for the other services.
    entrypoint:
      - sh
      - -ec
      - |
        if [ ! -s /secrets/pgpass ]; then
          od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > /secrets/password
          (umask 077; echo "*:*:*:holdout:$$(cat /secrets/password)" > /secrets/pgpass)
        fi
        chown 1000 /secrets/pgpass
        exec "$$@"
      - sh
    command: [docker-entrypoint.sh, postgres]
    environment:
      POSTGRES_USER: holdout
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets
    healthcheck:
      <<: *timing
      # Over TCP: while the image sets a new database up, a temporary server answers on the Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, holdout]

  redis:
    image: redis:7
    restart: unless-stopped
    # Messages only wake the workers, so there is nothing to save.
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      <<: *timing
      test: [CMD, redis-cli, -p, "6379", ping]

volumes:
  data:
  database:
  secrets:
