# Adds the proxy to compose.yaml. It is apart because its token can be made only once the service runs.
services:
  proxy:
    build: ..
    command: [proxy, --config, /etc/octroi/proxy.yaml]
    environment:
      OCTROI_URL: http://octroi:8750
      OCTROI_TOKEN: ${OCTROI_PROXY_TOKEN:?make one with octroi token create --role enforcer}
      EXCHANGE_CLIENT_SECRET: ${EXCHANGE_CLIENT_SECRET:-}
    volumes: ["./proxy.yaml:/etc/octroi/proxy.yaml:ro"]
    # Put TLS in front of it: users' tokens must not leave this host without.
    ports: ["127.0.0.1:8760:8760"]
    depends_on:
      octroi: { condition: service_healthy }
    healthcheck:
      test:
        [CMD, node, -e, "fetch('http://127.0.0.1:8760/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    # Reaps the processes that a server's command leaves behind.
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 20s
    restart: unless-stopped
