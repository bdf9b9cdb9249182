# Three Redis primaries with a replica each, two API instances, and a worker with a standby.
# docker compose --file deploy/docker-compose.cluster.yml up --build --detach
name: styletwins-cluster

x-styletwins: &styletwins
  environment:
    # Every node answers to this name, so any live one can introduce the others.
    STYLETWINS_REDIS_URL: redis://redis:6379
    STYLETWINS_WAIT_REPLICAS: ${STYLETWINS_WAIT_REPLICAS:-}
  depends_on: !override
    form-cluster:
      condition: service_completed_successfully
  deploy:
    replicas: 2

x-node: &node
  extends: {file: ../docker-compose.yml, service: redis}
  command:
    - redis-server
    - /etc/redis/redis.conf
    - --cluster-enabled
    - "yes"
    - --cluster-node-timeout
    - "5000"
    - --cluster-require-full-coverage
    - "no"

services:
  api:
    <<: *styletwins
    extends: {file: ../docker-compose.yml, service: api}
    ports: !override ["127.0.0.1:8000-8001:8000"]

  worker:
    <<: *styletwins
    extends: {file: ../docker-compose.yml, service: worker}

  form-cluster:
    image: redis:8
    networks: [store]
    command:
      - sh
      - -c
      - >-
        redis-cli -h 172.29.7.11 cluster info | grep -q cluster_slots_assigned:16384 ||
        redis-cli --cluster create --cluster-yes --cluster-replicas 1
        172.29.7.11:6379 172.29.7.12:6379 172.29.7.13:6379
        172.29.7.14:6379 172.29.7.15:6379 172.29.7.16:6379
    depends_on:
      redis-1: {condition: service_healthy}
      redis-2: {condition: service_healthy}
      redis-3: {condition: service_healthy}
      redis-4: {condition: service_healthy}
      redis-5: {condition: service_healthy}
      redis-6: {condition: service_healthy}

  # Nodes remember each other by address, so the addresses are fixed.
  redis-1:
    <<: *node
    volumes: ["redis-1:/data"]
    networks: {store: {ipv4_address: 172.29.7.11, aliases: [redis]}}
  redis-2:
    <<: *node
    volumes: ["redis-2:/data"]
    networks: {store: {ipv4_address: 172.29.7.12, aliases: [redis]}}
  redis-3:
    <<: *node
    volumes: ["redis-3:/data"]
    networks: {store: {ipv4_address: 172.29.7.13, aliases: [redis]}}
  redis-4:
    <<: *node
    volumes: ["redis-4:/data"]
    networks: {store: {ipv4_address: 172.29.7.14, aliases: [redis]}}
  redis-5:
    <<: *node
    volumes: ["redis-5:/data"]
    networks: {store: {ipv4_address: 172.29.7.15, aliases: [redis]}}
  redis-6:
    <<: *node
    volumes: ["redis-6:/data"]
    networks: {store: {ipv4_address: 172.29.7.16, aliases: [redis]}}

networks:
  store:
    internal: true
    ipam:
      config: [{subnet: 172.29.7.0/24, ip_range: 172.29.7.128/25}]

volumes:
  api-cache:
  worker-cache:
  redis-1:
  redis-2:
  redis-3:
  redis-4:
  redis-5:
  redis-6:
