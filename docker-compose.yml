# docker compose up --build --detach
# docker compose exec api styletwins key
name: styletwins

x-styletwins: &styletwins
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment:
    STYLETWINS_REDIS_URL: redis://redis:6379
    STYLETWINS_API_KEY: ${STYLETWINS_API_KEY:-}
    STYLETWINS_CORS_ORIGINS: ${STYLETWINS_CORS_ORIGINS:-}
    STYLETWINS_TRAIN_EVERY_SECONDS: ${STYLETWINS_TRAIN_EVERY_SECONDS:-}
    STYLETWINS_RETENTION_DAYS: ${STYLETWINS_RETENTION_DAYS:-}
    STYLETWINS_LOG_LEVEL: ${STYLETWINS_LOG_LEVEL:-}
    STYLETWINS_ACCESS_LOG: ${STYLETWINS_ACCESS_LOG:-}
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *styletwins
    command: [styletwins, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    networks: [default, store]
    volumes: ["api-cache:/var/lib/styletwins"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen("http://127.0.0.1:8000/readyz", timeout=4)
      interval: 10s
      timeout: 5s
      start_period: 3m

  worker:
    <<: *styletwins
    command: [styletwins-worker]
    networks: [store]
    volumes: ["worker-cache:/var/lib/styletwins"]
    healthcheck:
      test: [CMD, styletwins-worker, --check]
      interval: 30s
      timeout: 15s
      start_period: 3m

  redis:
    image: redis:8
    command: [redis-server, /etc/redis/redis.conf]
    restart: unless-stopped
    stop_grace_period: 30s
    networks: [store]
    volumes:
      - ./deploy/redis.conf:/etc/redis/redis.conf:ro
      - redis-data:/data
    healthcheck:
      # redis-cli exits with 0 on an error reply too, such as the one given while loading.
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s
      timeout: 5s
      start_period: 10m

networks:
  store:
    internal: true

volumes:
  redis-data:
  api-cache:
  worker-cache:
