# A whole site on one machine. `./configure DOMAIN` writes the .env that it needs; see docs/operating.md.
name: vto

x-service: &service
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local
    options: {max-size: 20m, max-file: "6"}

x-environment: &environment
  VTO_URL: https://${VTO_DOMAIN:?run docker/configure}
  DATABASE_URL: postgresql://vto:${POSTGRES_PASSWORD:?run docker/configure}@postgres:5432/vto
  REDIS_URL: redis://:${REDIS_PASSWORD:?run docker/configure}@redis:6379/0

x-site: &site
  <<: *service
  build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
  user: "10001:10001"
  env_file: .env
  environment: *environment
  networks: [data, outside]
  volumes: [home:/data, models:/models, backups:/backups]
  # The containers share the home, but each has its own lock, children and logs.
  tmpfs: ["/data/run:uid=10001,gid=10001,mode=0700", "/data/logs:uid=10001,gid=10001,mode=0700"]
  stop_grace_period: 30s
  healthcheck: {test: [CMD, vto, health], interval: 30s, timeout: 20s, start_period: 30m}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-gpu: &gpu
  resources:
    reservations:
      devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  caddy:
    <<: *service
    image: caddy:2.11.9-alpine
    user: "10002:10002"
    cap_add: [NET_BIND_SERVICE] # the program's file asks for it, and does not start without
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      VTO_DOMAIN: ${VTO_DOMAIN:?run docker/configure}
      VTO_TLS: ${VTO_TLS:-internal}
    ports: ["80:8080", "443:8443"]
    networks:
      edge: {ipv4_address: 172.29.71.2}
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, ./certificates:/certificates:ro, caddy:/data]
    healthcheck: {test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8081/"], interval: 30s, timeout: 5s}

  web:
    <<: *site
    command: [vto, serve, --echo-logs, --only, "web,beat", --host, 0.0.0.0]
    environment:
      <<: *environment
      FORWARDED_ALLOW_IPS: 172.29.71.2
    networks: [data, edge]

  workers:
    <<: *site
    command: [vto, serve, --echo-logs, --only, "ingest,search,proxy"]

  watch:
    <<: *site
    command: [vto, serve, --echo-logs, --only, watch]

  agent:
    <<: *site
    profiles: [cpu]
    command: [vto, serve, --echo-logs, --only, "agent,training"]

  agent-gpu:
    <<: *site
    profiles: [gpu]
    build: {context: .., dockerfile: docker/Dockerfile, target: gpu}
    command: [vto, serve, --echo-logs, --only, "agent,training"]
    environment:
      <<: *environment
      VTO_VISION_URL: http://vllm:8000/v1
      VTO_VISION_API_KEY: ${VLLM_API_KEY:?run docker/configure}
    shm_size: 8g
    deploy: *gpu

  vllm:
    <<: *service
    profiles: [gpu]
    image: vllm/vllm-openai:v0.36.0
    user: "2000:0"
    # It leaves part of the GPU to the tools.
    command: [Qwen/Qwen3-VL-8B-Instruct, --max-model-len, "32768", --gpu-memory-utilization, "0.6"]
    environment:
      VLLM_API_KEY: ${VLLM_API_KEY:?run docker/configure}
      VLLM_NO_USAGE_STATS: "1"
    networks: [outside]
    volumes: [vllm:/home/vllm]
    shm_size: 8g
    deploy: *gpu
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health')"]
      interval: 30s
      timeout: 10s
      start_period: 60m

  postgres:
    <<: *service
    # The major version is that of the pg_dump in our image, and of the data in the volume.
    image: postgres:17.7-trixie
    user: postgres
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: vto
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/configure}
      POSTGRES_INITDB_ARGS: --data-checksums
    networks: [data]
    volumes: [postgres:/var/lib/postgresql/data]
    shm_size: 1g
    stop_grace_period: 60s
    healthcheck: {test: [CMD, pg_isready, --host, 127.0.0.1, --username, vto], interval: 5s, start_period: 10m}

  redis:
    <<: *service
    image: redis:8.10.2-trixie
    user: redis
    # It keeps nothing on disk. Its password goes by standard input, since anyone can read a command line.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass $$REDISCLI_AUTH
        save ""
        END
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run docker/configure}
    networks: [data]
    healthcheck: {test: [CMD-SHELL, "redis-cli ping | grep -q PONG"], interval: 5s}

networks:
  data: {internal: true}
  outside: {}
  edge:
    ipam:
      config: [{subnet: 172.29.71.0/24, ip_range: 172.29.71.128/25, gateway: 172.29.71.1}]

volumes: {home: {}, models: {}, backups: {}, postgres: {}, caddy: {}, vllm: {}}
