# docs/deployment.md describes these. Each serves on 127.0.0.1:8000.
#   docker compose up -d                     one service, on a CPU
#   docker compose --profile gpu up -d       one service, on an NVIDIA GPU
#   docker compose --profile scaled up -d    API replicas and workers, on PostgreSQL and OpenSearch
name: medspan

x-medspan: &medspan
  build: {context: ., dockerfile: docker/Dockerfile, target: cpu}
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-serving: &serving
  MEDSPAN_API_KEY: ${MEDSPAN_API_KEY:?put one in .env, such as `openssl rand -hex 32` prints}
  MEDSPAN_READ_KEY: ${MEDSPAN_READ_KEY:-}
  MEDSPAN_ALLOWED_HOSTS: ${MEDSPAN_ALLOWED_HOSTS:-}
  MEDSPAN_ROOT_PATH: ${MEDSPAN_ROOT_PATH:-}
  MEDSPAN_PROCESSES: ${MEDSPAN_PROCESSES:-}
  MEDSPAN_MAX_QUEUE: ${MEDSPAN_MAX_QUEUE:-}
  MEDSPAN_DEADLINE_SECONDS: ${MEDSPAN_DEADLINE_SECONDS:-}
  MEDSPAN_LOG_LEVEL: ${MEDSPAN_LOG_LEVEL:-}

x-ncbi: &ncbi
  MEDSPAN_NCBI_API_KEY: ${MEDSPAN_NCBI_API_KEY:-}
  MEDSPAN_NCBI_EMAIL: ${MEDSPAN_NCBI_EMAIL:-}

x-engines: &engines
  MEDSPAN_DATABASE_URL: postgresql://medspan:${POSTGRES_PASSWORD:-}@postgres:5432/medspan
  MEDSPAN_SEARCH_URL: http://search-1:9200,http://search-2:9200,http://search-3:9200

x-scaled: &scaled
  <<: *medspan
  profiles: [scaled]
  networks: [default, engines]
  deploy: {replicas: 2}
  depends_on:
    postgres: {condition: service_healthy}
    search-1: {condition: service_healthy}

x-search: &search
  image: opensearchproject/opensearch:3.5.0
  profiles: [scaled]
  networks: [engines]
  restart: unless-stopped
  ulimits:
    nofile: {soft: 65536, hard: 65536}
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
    interval: 10s
    timeout: 10s
    start_period: 180s

x-search-settings: &search-settings
  cluster.name: medspan
  discovery.seed_hosts: search-1,search-2,search-3
  cluster.initial_cluster_manager_nodes: search-1,search-2,search-3
  OPENSEARCH_JAVA_OPTS: -Xms${SEARCH_HEAP:-1g} -Xmx${SEARCH_HEAP:-1g}
  # The plugin's demo certificates are public, so they would add nothing to the closed network.
  DISABLE_INSTALL_DEMO_CONFIG: "true"
  DISABLE_SECURITY_PLUGIN: "true"

services:
  medspan:
    <<: *medspan
    # The empty profile is the one in force when none is named.
    profiles: [""]
    environment:
      <<: [*serving, *ncbi]
    ports: ["127.0.0.1:${MEDSPAN_PORT:-8000}:8000"]
    volumes: ["data:/var/lib/medspan"]

  gpu:
    <<: *medspan
    profiles: [gpu]
    build: {context: ., dockerfile: docker/Dockerfile, target: gpu}
    environment:
      <<: [*serving, *ncbi]
    ports: ["127.0.0.1:${MEDSPAN_PORT:-8000}:8000"]
    volumes: ["data:/var/lib/medspan", "gpu-models:/var/cache/medspan"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  proxy:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    profiles: [scaled]
    restart: unless-stopped
    ports: ["127.0.0.1:${MEDSPAN_PORT:-8000}:8080"]
    volumes: ["./docker/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      api: {condition: service_healthy}

  api:
    <<: *scaled
    environment:
      <<: [*serving, *engines]
      MEDSPAN_RUN_JOBS: "false"
      # Only the proxy is published, so its X-Forwarded-For can be believed.
      FORWARDED_ALLOW_IPS: "*"

  worker:
    <<: *scaled
    command: [worker]
    environment:
      <<: [*ncbi, *engines]
    healthcheck: {disable: true}

  postgres:
    image: postgres:17
    profiles: [scaled]
    networks: [engines]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: medspan
      # PostgreSQL refuses to start without it. `:?` would make the other profiles ask for it too.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, medspan]
      interval: 5s
      start_period: 60s

  # Three, so that a majority is left when any one is lost.
  search-1:
    <<: *search
    environment: {<<: *search-settings, node.name: search-1}
    volumes: ["search-1:/usr/share/opensearch/data"]
  search-2:
    <<: *search
    environment: {<<: *search-settings, node.name: search-2}
    volumes: ["search-2:/usr/share/opensearch/data"]
  search-3:
    <<: *search
    environment: {<<: *search-settings, node.name: search-3}
    volumes: ["search-3:/usr/share/opensearch/data"]

networks:
  engines: {internal: true}

volumes:
  data:
  gpu-models:
  postgres:
  search-1:
  search-2:
  search-3:
