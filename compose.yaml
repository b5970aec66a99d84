# Three replicas on one PostgreSQL server, behind nginx. Settings come from .env: see docs/operations.md.
services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a password from openssl rand -hex 16 in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=countersign"]
      interval: 2s
      retries: 30

  countersign:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 25s
    deploy:
      replicas: 3
    depends_on:
      database:
        condition: service_healthy
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: "4100"
      DATABASE_URL: postgresql://countersign:${POSTGRES_PASSWORD}@database/countersign
      COUNTERSIGN_SECRET: ${COUNTERSIGN_SECRET:?Put a secret from openssl rand -hex 32 in .env}
      COUNTERSIGN_URL: ${COUNTERSIGN_URL:-http://127.0.0.1:4100}
      COUNTERSIGN_TRUST_PROXY: "on"

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    depends_on:
      countersign:
        condition: service_healthy
    ports:
      - 127.0.0.1:4100:80
    configs:
      - source: proxy
        target: /etc/nginx/conf.d/default.conf

configs:
  proxy:
    # Compose reads $$ as one dollar sign.
    content: |
      upstream countersign {
        zone countersign 64k;
        resolver 127.0.0.11 valid=5s;
        server countersign:4100 resolve;
        keepalive 64;
      }
      server {
        listen 80;
        # A link's token may be in a path.
        access_log off;
        # The server enforces its own limit, and says why.
        client_max_body_size 17m;
        location / {
          proxy_pass http://countersign;
          proxy_http_version 1.1;
          proxy_set_header Host $$http_host;
          proxy_set_header Connection "";
          proxy_set_header X-Forwarded-For $$remote_addr;
          proxy_set_header X-Request-Id $$request_id;
          proxy_buffering off;
          proxy_connect_timeout 2s;
          proxy_read_timeout 75s;
        }
      }

volumes:
  database:
