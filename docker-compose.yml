# A team hub. Set CATCHUP_DOMAIN and POSTGRES_PASSWORD in .env; see docs/deployment.md.
name: catchup

x-catchup: &catchup
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [front, back]
  volumes: ["data:/data", "tls:/data/tls"]
  # Passes on the model and any other setting.
  env_file: [{ path: .env, required: false }]
  environment:
    CATCHUP_PUBLIC_URL: https://${CATCHUP_DOMAIN:?the name or address of the hub}
    CATCHUP_BEHIND_PROXY: "true"
    CATCHUP_LOG_LEVEL: ${CATCHUP_LOG_LEVEL:-INFO}
    DATABASE_URL: postgresql://catchup@postgres/catchup
    PGPASSWORD: ${POSTGRES_PASSWORD:?any long random text}
    REDIS_URL: redis://redis:6379/0
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: >-
      postgres -c max_connections=300 -c shared_buffers=512MB -c work_mem=16MB -c max_wal_size=2GB
      -c default_toast_compression=lz4 -c wal_compression=lz4 -c random_page_cost=1.1 -c jit=off
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 512mb
    environment:
      POSTGRES_USER: catchup
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?any long random text}
    networks: [back]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP: during its first set-up, the image's server answers on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, catchup]
      interval: 5s
      retries: 24

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds nothing that cannot be lost, and only the hub's own processes can reach it.
    command: [redis-server, --save, "", --protected-mode, "no"]
    networks: [back]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *catchup
    command: [catchup, manage, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *catchup
    command: [catchup, web, --host, 0.0.0.0]
    deploy:
      replicas: ${CATCHUP_WEB_PROCESSES:-2}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8765/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *catchup
    command: [catchup, worker]
    deploy:
      replicas: ${CATCHUP_WORKERS:-2}
    healthcheck:
      test: [CMD-SHELL, 'celery --app config.celery inspect ping --timeout 5 | grep "@$$(hostname): OK"']
      interval: 60s
      start_period: 60s

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      CATCHUP_DOMAIN: ${CATCHUP_DOMAIN:?the name or address of the hub}
      CATCHUP_TLS: ${CATCHUP_TLS:-public}
    networks: [front]
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "proxy:/data", "tls:/tls:ro"]
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2019/config/"]
      interval: 30s

networks:
  front:
  back:
    internal: true

volumes:
  data:
  postgres:
  proxy:
  tls:
