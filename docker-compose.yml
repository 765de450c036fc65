# Copy .env.example to .env and fill it in, then: docker compose up --build
# docs/cluster.md has the rest.
name: goodword

x-goodword: &goodword
  build:
    context: .
    dockerfile: infra/docker/goodword.Dockerfile
  init: true
  environment: &environment
    GOODWORD_CONFIG: /etc/goodword.toml
    GOODWORD_KAFKA: kafka:9092
    GOODWORD_TRITON: triton:8001
    GOODWORD_ELASTICSEARCH: http://elasticsearch:9200
  volumes:
    - &settings
      type: bind
      source: ${GOODWORD_SETTINGS:-./infra/docker/demo.toml}
      target: /etc/goodword.toml
      read_only: true
      bind:
        create_host_path: false

x-store-login: &store-login
  GOODWORD_ELASTICSEARCH_USER: goodword
  GOODWORD_ELASTICSEARCH_PASSWORD: ${GOODWORD_ELASTICSEARCH_PASSWORD:?set it in .env}

x-patience: &patience
  interval: 10s
  timeout: 20s
  retries: 6
  start_period: 3m

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,HOST://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports:
      - 127.0.0.1:9092:19092
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      <<: *patience
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.2.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      <<: *patience
      test:
        - CMD-SHELL
        - curl -fs -u "elastic:$$ELASTIC_PASSWORD" 'http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow'

  users:
    <<: *goodword
    command: python -m infra.users
    environment:
      <<: [*environment, *store-login]
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
      KIBANA_PASSWORD: ${KIBANA_PASSWORD:?set it in .env}
    depends_on:
      elasticsearch: {condition: service_healthy}

  kibana:
    image: docker.elastic.co/kibana/kibana:9.2.0
    restart: unless-stopped
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: ${KIBANA_PASSWORD:?set it in .env}
      TELEMETRY_OPTIN: "false"
    ports:
      - 127.0.0.1:5601:5601
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fs, "http://127.0.0.1:5601/api/status"]
    depends_on:
      users: {condition: service_completed_successfully}

  kibana-objects:
    <<: *goodword
    command: python -m infra.kibana http://kibana:5601
    environment:
      <<: *environment
      GOODWORD_KIBANA_USER: elastic
      GOODWORD_KIBANA_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
    depends_on:
      kibana: {condition: service_healthy}

  # Its health check is in its image.
  triton:
    build:
      context: .
      dockerfile: infra/docker/triton.Dockerfile
    restart: unless-stopped
    # The Python backend passes every request through shared memory.
    shm_size: 1gb

  topics:
    <<: *goodword
    command: python -m streams create-topics
    depends_on:
      kafka: {condition: service_healthy}

  feed:
    <<: *goodword
    command: python -m streams feed ${GOODWORD_FEED:---speed 7200 /demo/week.jsonl}
    # It has no health check: the workers report its networks as down when it stops.
    restart: ${GOODWORD_FEED_RESTART:-on-failure}
    environment:
      <<: [*environment, *store-login]
      # Nothing reads it. It stops the made-up week from being fed to your own brands.
      FEED: ${GOODWORD_SETTINGS:+${GOODWORD_FEED:?set it in .env, to your sources or to -}}
      GOODWORD_MASTODON_SERVER: ${GOODWORD_MASTODON_SERVER:-}
      GOODWORD_MASTODON_TOKEN: ${GOODWORD_MASTODON_TOKEN:-}
      GOODWORD_X_TOKEN: ${GOODWORD_X_TOKEN:-}
    # The live sources' cursors, and what X has cost this month.
    volumes: [*settings, "feed:/home/goodword"]
    depends_on:
      users: {condition: service_completed_successfully}
      topics: {condition: service_completed_successfully}

  worker:
    <<: *goodword
    command: faust -A agents worker
    restart: unless-stopped
    stop_grace_period: 30s
    deploy:
      replicas: ${GOODWORD_WORKERS:-2}
    environment:
      <<: [*environment, *store-login]
      # For a Prometheus on this network. The port is not published.
      GOODWORD_METRICS: 0.0.0.0:9377
      GOODWORD_SLACK_WEBHOOK: ${GOODWORD_SLACK_WEBHOOK:-}
      GOODWORD_WEBHOOK_URL: ${GOODWORD_WEBHOOK_URL:-}
      GOODWORD_WEBHOOK_SECRET: ${GOODWORD_WEBHOOK_SECRET:-}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9377/metrics')"]
    depends_on:
      topics: {condition: service_completed_successfully}
      users: {condition: service_completed_successfully}
      triton: {condition: service_healthy}

  wall:
    <<: *goodword
    command: python -m agents.wall --host 0.0.0.0 --port 8377
    restart: unless-stopped
    environment:
      <<: [*environment, *store-login]
      GOODWORD_TOKEN: ${GOODWORD_TOKEN:?set it in .env}
      GOODWORD_READ_TOKEN: ${GOODWORD_READ_TOKEN:-}
    ports:
      - 127.0.0.1:8377:8377
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8377/healthz')"]
    depends_on:
      topics: {condition: service_completed_successfully}
      users: {condition: service_completed_successfully}

# The demo has volumes of its own, so that no made-up post ends up in your store.
volumes:
  feed:
    name: ${COMPOSE_PROJECT_NAME}_feed${GOODWORD_SETTINGS:+_own}
  kafka:
    name: ${COMPOSE_PROJECT_NAME}_kafka${GOODWORD_SETTINGS:+_own}
  elasticsearch:
    name: ${COMPOSE_PROJECT_NAME}_elasticsearch${GOODWORD_SETTINGS:+_own}
