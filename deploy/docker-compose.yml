# Run `docker compose up` at the root of the checkout. docs/compose.md is the manual.

x-user: &user ${HEARTH_UID:-1000}:${HEARTH_GID:-1000}

x-confined: &confined
  user: *user
  init: true # as process 1, a service would ignore a stop that came while it was starting
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  stop_grace_period: 10s
  depends_on:
    prepare: { condition: service_completed_successfully }

x-image: &image
  build:
    context: .
    dockerfile: deploy/Dockerfile

x-often: &often { interval: 15s, timeout: 5s, retries: 3, start_period: 30s }

x-service: &service
  <<: [*confined, *image]
  healthcheck:
    <<: *often
    test: >-
      python -c 'import os, http.client as h; c = h.HTTPConnection("127.0.0.1", os.environ["HEARTH_PORT"]);
      c.request("GET", "/health"); exit(c.getresponse().status != 200)'

x-environment: &environment
  HEARTH_HOME: /data
  HEARTH_SECRETS: /secrets
  HEARTH_HOST: 0.0.0.0
  HEARTH_PORT: 8900
  HEARTH_SERVICES: >-
    agent=http://agent:8900 memory=http://memory:8900 kb=http://kb:8900
    voice=http://voice:8900 modelmgr=http://modelmgr:8900
  HEARTH_REDIS_URL: redis://redis:6379
  HEARTH_QDRANT_URL: http://qdrant:6333
  HEARTH_VAULT: &vault ${HEARTH_VAULT:-${HOME}/Hearth/vault}
  HEARTH_CANON: &canon ${HEARTH_CANON:-${HOME}/Hearth/canon}
  HEARTH_WORKSPACE: &workspace ${HEARTH_WORKSPACE:-${HOME}/Hearth/workspace}
  HEARTH_PROJECTS: &projects ${HEARTH_PROJECTS:-${HOME}/Hearth/projects}
  HEARTH_ACCESS_FOLDER: &access ${HEARTH_ACCESS_FOLDER:-${HOME}/Hearth/.access}
  HEARTH_TIMEZONE: ${HEARTH_TIMEZONE:-}
  HEARTH_LOG_LEVEL: ${HEARTH_LOG_LEVEL:-}
  HEARTH_INDEX_NOTE: ${HEARTH_INDEX_NOTE:-}
  HEARTH_NUM_CTX: ${HEARTH_NUM_CTX:-}
  HEARTH_THINK: ${HEARTH_THINK:-}
  HEARTH_PLAN_FROM_STEPS: ${HEARTH_PLAN_FROM_STEPS:-}
  HEARTH_VOICE_SILENCE_MS: ${HEARTH_VOICE_SILENCE_MS:-}
  HEARTH_VOICE_SPEED: ${HEARTH_VOICE_SPEED:-}
  HEARTH_MODEL_MEMORY_GB: ${HEARTH_MODEL_MEMORY_GB:-}
  HEARTH_KEEP_ALIVE_MINUTES: ${HEARTH_KEEP_ALIVE_MINUTES:-}
  HEARTH_QUIET_SECONDS: ${HEARTH_QUIET_SECONDS:-}
  HEARTH_MEMORY_MAX_AGE_DAYS: ${HEARTH_MEMORY_MAX_AGE_DAYS:-}
  HEARTH_MEMORY_MAX_FACTS: ${HEARTH_MEMORY_MAX_FACTS:-}
  TZ: :/host/localtime
  HF_HOME: /models

# Folders keep their host paths, so that a path means the same inside and outside.
x-mounts:
  - &data data:/data
  - &secrets secrets:/secrets:ro
  - &clock /etc/localtime:/host/localtime:ro
  - &vault-mount { type: bind, source: *vault, target: *vault, bind: { create_host_path: true } }
  - &canon-mount { type: bind, source: *canon, target: *canon, bind: { create_host_path: true }, read_only: true }
  - &workspace-mount { type: bind, source: *workspace, target: *workspace, bind: { create_host_path: true } }
  - &projects-mount { type: bind, source: *projects, target: *projects, bind: { create_host_path: true } }
  - &access-mount { type: bind, source: *access, target: *access, bind: { create_host_path: true } }

services:
  prepare:
    <<: *image
    command: [hearth, prepare, /volumes, "${HEARTH_UID:-1000}", "${HEARTH_GID:-1000}"]
    user: "0:0"
    read_only: true
    network_mode: none
    restart: "no"
    environment: *environment
    volumes:
      - *data
      - secrets:/secrets
      - models:/volumes/models
      - relay:/volumes/relay
      - redis:/volumes/redis
      - qdrant:/volumes/qdrant
      - ./compose.yaml:/host/compose.yaml:ro
      - *vault-mount
      - { type: bind, source: *canon, target: *canon, bind: { create_host_path: true } }
      - *workspace-mount
      - *projects-mount
      - *access-mount

  gateway:
    <<: *service
    command: [hearth, serve, gateway]
    environment:
      <<: *environment
      HEARTH_PORT: ${HEARTH_PORT:-8900}
      HEARTH_TOKEN: ${HEARTH_TOKEN:-}
      HEARTH_ALLOWED_HOSTS: ${HEARTH_ALLOWED_HOSTS:-}
    ports: ["127.0.0.1:${HEARTH_PORT:-8900}:${HEARTH_PORT:-8900}"]
    volumes: [*data, *secrets, *clock, *access-mount]

  agent:
    <<: *service
    command: [hearth, serve, agent]
    environment:
      <<: *environment
      HEARTH_SEARCH_URL: ${HEARTH_SEARCH_URL:-}
      HEARTH_FETCH_HOSTS: ${HEARTH_FETCH_HOSTS:-}
    volumes: [*data, *secrets, *clock, *workspace-mount, *projects-mount]

  memory:
    <<: *service
    command: [hearth, serve, memory]
    environment: *environment
    networks: [default, stores]
    volumes: [*data, *secrets, *clock]

  kb:
    <<: *service
    command: [hearth, serve, kb]
    environment: *environment
    networks: [default, stores]
    volumes: [*data, *secrets, *clock, *vault-mount, *canon-mount, *workspace-mount, *projects-mount]

  voice:
    <<: *service
    command: [hearth, serve, voice]
    environment:
      <<: *environment
      HEARTH_WHISPER_MODEL: ${HEARTH_WHISPER_MODEL:-}
      HEARTH_TTS_VOICE: ${HEARTH_TTS_VOICE:-}
      HEARTH_WAKE_PHRASE: ${HEARTH_WAKE_PHRASE:-}
      HEARTH_VOICE_LANGUAGE: ${HEARTH_VOICE_LANGUAGE:-}
      HEARTH_VAD_THRESHOLD: ${HEARTH_VAD_THRESHOLD:-}
    volumes: [*data, *secrets, *clock, "models:/models"]

  modelmgr:
    <<: *service
    command: [hearth, serve, modelmgr]
    environment:
      <<: *environment
      HEARTH_OLLAMA_URL: &ollama ${HEARTH_OLLAMA_URL:-http://127.0.0.1:11434}
      HEARTH_OLLAMA_SOCKET: /relay/ollama.sock
      HEARTH_CHAT_MODEL: ${HEARTH_CHAT_MODEL:-}
      HEARTH_FAST_MODEL: ${HEARTH_FAST_MODEL:-}
      HEARTH_REFINE_MODEL: ${HEARTH_REFINE_MODEL:-}
      HEARTH_VOICE_MODEL: ${HEARTH_VOICE_MODEL:-}
      HEARTH_VISION_MODEL: ${HEARTH_VISION_MODEL:-}
      HEARTH_CODE_MODEL: ${HEARTH_CODE_MODEL:-}
      HEARTH_REASONING_MODEL: ${HEARTH_REASONING_MODEL:-}
      HEARTH_ARCHITECT_MODEL: ${HEARTH_ARCHITECT_MODEL:-}
      HEARTH_EXECUTOR_MODEL: ${HEARTH_EXECUTOR_MODEL:-}
      HEARTH_RESEARCHER_MODEL: ${HEARTH_RESEARCHER_MODEL:-}
      HEARTH_DEBUGGER_MODEL: ${HEARTH_DEBUGGER_MODEL:-}
      HEARTH_GENERAL_MODEL: ${HEARTH_GENERAL_MODEL:-}
      HEARTH_STARTER_MODEL: ${HEARTH_STARTER_MODEL:-}
      HEARTH_EMBED_MODEL: ${HEARTH_EMBED_MODEL:-}
      HEARTH_ALLOW_REMOTE_MODELS: ${HEARTH_ALLOW_REMOTE_MODELS:-}
      HEARTH_TURN_POLICY: ${HEARTH_TURN_POLICY:-}
    volumes: [*data, *secrets, *clock, "models:/models", "relay:/relay"]
    depends_on:
      prepare: { condition: service_completed_successfully }
      relay: { condition: service_started }

  worker:
    <<: [*confined, *image]
    command: [hearth, worker]
    environment: *environment
    networks: [default, stores]
    volumes: [*secrets, *clock]
    depends_on:
      prepare: { condition: service_completed_successfully }
      redis: { condition: service_started }
    healthcheck:
      <<: *often
      test: python -c 'import socket; socket.create_connection(("redis", 6379), 3)'

  # In the host's network, so that it reaches an Ollama on loopback. It listens on a Unix socket only.
  relay:
    <<: [*confined, *image]
    command: [hearth, relay]
    network_mode: host
    environment:
      HEARTH_OLLAMA_URL: *ollama
      HEARTH_OLLAMA_SOCKET: /relay/ollama.sock
    volumes: ["relay:/relay"]
    healthcheck:
      <<: *often
      test: test -S /relay/ollama.sock

  redis:
    <<: *confined
    image: redis:7.4.7-bookworm
    command: [redis-server, /data/redis.conf]
    networks: [stores]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *often
      test: redis-cli ping | grep -q NOAUTH

  qdrant:
    <<: *confined
    image: qdrant/qdrant:v1.19.2
    entrypoint: [/qdrant/qdrant, --config-path, /store/config.yaml]
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      QDRANT__SERVICE__ENABLE_CORS: "false"
      QDRANT__STORAGE__STORAGE_PATH: /store/storage
      QDRANT__STORAGE__SNAPSHOTS_PATH: /store/snapshots
      QDRANT_INIT_FILE_PATH: /tmp/initialized
    networks: [stores]
    volumes: ["qdrant:/store"]
    healthcheck:
      <<: *often
      test: bash -c 'exec 3<>/dev/tcp/127.0.0.1/6333'

networks:
  stores:
    internal: true

volumes:
  data:
  secrets:
  models:
  relay:
  redis:
  qdrant:
