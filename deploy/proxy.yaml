# An example for `octroi proxy --config`. ../docs/guides/gateway.md describes each key.
listen: 0.0.0.0:8760
public_url: https://mcp.example.com
issuers: [https://login.example.com]

servers:
  tickets:
    url: https://tickets.internal.example.com/mcp
    credential:
      exchange:
        token_url: https://login.example.com/oauth/token
        client_id: octroi-proxy
        client_secret: ${EXCHANGE_CLIENT_SECRET}
        audience: tickets
