# Lazy on one machine. docs/self-hosting.md says what goes into .env, beside this file.
name: lazy

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-lazy: &lazy
  <<: *service
  # Reaps the processes that git and sandboxes leave behind.
  init: true
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: [no-new-privileges=true]

# A company's proxy and its certificate authorities: see docs/network.md.
x-proxies: &proxies
  HTTP_PROXY: ${HTTP_PROXY:-${http_proxy:-}}
  HTTPS_PROXY: ${HTTPS_PROXY:-${https_proxy:-}}
  NO_PROXY: ${NO_PROXY:-${no_proxy:-}}
x-authorities: &authorities ./authorities:/usr/local/share/ca-certificates/lazy:ro

x-engine: &engine
  <<: *lazy
  # Any variable of docs/running.md may be added to .env. The values below take precedence.
  env_file: .env
  environment:
    <<: *proxies
    DATABASE_URL: postgresql://lazy:${POSTGRES_PASSWORD:?put it in .env}@postgres:5432/lazy
    REDIS_URL: redis://redis:6379
    LAZY_PUBLIC_URL: https://${LAZY_DOMAIN:?put it in .env}
    LAZY_SECRET_KEY: ${LAZY_SECRET_KEY:?put it in .env}
    LAZY_RUNNER_TOKEN: ${LAZY_RUNNER_TOKEN:?put it in .env}
    PORT: 3000
    LAZY_HOST: 0.0.0.0
    LAZY_DATA_DIR: /data
    # Keep it under stop_grace_period.
    LAZY_DRAIN_MS: ${LAZY_DRAIN_MS:-10000}
  volumes: [repositories:/data, *authorities]
  networks: [database, serving]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker-build: &worker-build
  context: ../..
  dockerfile: infra/deploy/Dockerfile
  target: worker
  args:
    <<: *proxies
    # apt reads only these.
    http_proxy: ${HTTP_PROXY:-${http_proxy:-}}
    no_proxy: ${NO_PROXY:-${no_proxy:-}}

services:
  proxy:
    <<: *service
    image: docker.io/library/caddy:2.11
    ports: ["80:80", "443:443"]
    environment:
      LAZY_DOMAIN: ${LAZY_DOMAIN:?put it in .env}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [serving, running]
    depends_on: [web]

  web:
    <<: *engine
    build: { <<: *worker-build, target: web }
    command: [web]
    deploy:
      replicas: ${WEB_SERVERS:-2}

  control:
    <<: *engine
    build: *worker-build
    command: [control]
    deploy:
      replicas: ${CONTROL_WORKERS:-1}

  # Runs the agents. It gets no database address, no secret key and no repository.
  turns:
    <<: *lazy
    build: *worker-build
    command: [turns]
    deploy:
      replicas: ${TURN_WORKERS:-2}
    environment:
      <<: *proxies
      LAZY_URL: http://proxy:8080
      LAZY_RUNNER_TOKEN: ${LAZY_RUNNER_TOKEN:?put it in .env}
      REDIS_URL: redis://redis:6379
      LAZY_SLOTS: ${LAZY_SLOTS:-4}
      LAZY_SANDBOX_MOUNTS: ${LAZY_SANDBOX_MOUNTS:-}
      LAZY_SANDBOX_MEMORY_MB: ${LAZY_SANDBOX_MEMORY_MB:-}
      LAZY_SANDBOX_OVERLAYS: ${LAZY_SANDBOX_OVERLAYS:-}
      LAZY_WAITING_SANDBOXES: ${LAZY_WAITING_SANDBOXES:-}
      LAZY_SANDBOX_DISK_MB: ${LAZY_SANDBOX_DISK_MB:-}
      LAZY_WORKER_DISK_MB: ${LAZY_WORKER_DISK_MB:-}
      LAZY_DISK_RESERVE_MB: ${LAZY_DISK_RESERVE_MB:-}
      LAZY_LOOSE_FILE_MB: ${LAZY_LOOSE_FILE_MB:-}
      LAZY_LOG_LEVEL: ${LAZY_LOG_LEVEL:-}
    # What bubblewrap needs to build a sandbox as an ordinary user with no capabilities.
    security_opt:
      # Docker's seccomp filter refuses the calls that create a user namespace and change its root.
      - seccomp=unconfined
      # Docker's AppArmor profile refuses every mount, even inside that namespace.
      - apparmor=unconfined
      # The kernel mounts no fresh /proc while Docker masks parts of the container's own.
      - systempaths=unconfined
      # Not needed by bubblewrap, but compatible: no setuid program can make that user root.
      - no-new-privileges=true
    # A cache. Each worker locks a folder of its own in it.
    volumes: [worktrees:/data, *authorities]
    networks: [running]
    # Also sets the order of a shutdown, so that a worker can still save its turns.
    depends_on: [proxy]

  postgres:
    <<: *service
    image: docker.io/library/postgres:17
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: lazy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      # Checks over TCP, because the image's temporary first-run server does not listen there.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lazy]
      interval: 5s
      start_period: 5m

  redis:
    <<: *service
    image: docker.io/library/redis:7.4
    # Redis keeps nothing on disk, because the pending jobs are in PostgreSQL's outbox.
    command: [redis-server, --maxmemory-policy, noeviction, --save, ""]
    networks: [database, running]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  database: { internal: true }
  serving:
  running:

volumes:
  certificates:
  postgres:
  repositories:
  worktrees:
