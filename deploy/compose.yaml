# Octroi with PostgreSQL on one host. README.md, beside this file, has the steps.
name: octroi

services:
  octroi:
    build: ..
    command: [serve, --trust, /run/secrets/trusted-key]
    environment:
      DATABASE_URL: postgres://octroi@postgres/octroi
      PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
      OCTROI_ADMIN_TOKEN: ${OCTROI_ADMIN_TOKEN:?make one with openssl rand -hex 32}
      OCTROI_AUDIT_KEY: ${OCTROI_AUDIT_KEY:?make one with openssl rand -hex 32, and keep it}
    secrets: [trusted-key]
    # Without TLS, tokens must not leave this host.
    ports: ["127.0.0.1:8750:8750", "127.0.0.1:8751:8751"]
    depends_on:
      postgres: { condition: service_healthy }
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: octroi
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ["record:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=octroi]
      interval: 2s
      retries: 30
    restart: unless-stopped

secrets:
  trusted-key:
    file: ${OCTROI_TRUSTED_KEY:?name the public key that signs your bundles}

volumes:
  record:
