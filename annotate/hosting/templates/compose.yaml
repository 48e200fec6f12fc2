services:
  annotate:
    build: .
    # --no-owner-link keeps a private link out of the logs.
    command: serve /lab --host 0.0.0.0 --port {{ port }} --base-url https://{{ domain }} --no-owner-link
    user: "{{ uid }}:{{ gid }}"
    init: true
    restart: unless-stopped
    volumes:
      - type: bind
        source: {{ folder|yaml }}
        target: /lab
    environment:
      # Only Caddy can reach this port.
      FORWARDED_ALLOW_IPS: "*"
      PROLIFIC_TOKEN: ${PROLIFIC_TOKEN:-}
{% if postgres %}
      ANNOTATE_DATABASE_URL: postgresql://annotate:${POSTGRES_PASSWORD}@postgres/annotate
    depends_on:
      postgres:
        condition: service_healthy
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: annotate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username annotate
      interval: 2s
      retries: 30
{% endif %}
  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data
volumes:
  caddy: {}
{% if postgres %}
  postgres: {}
{% endif %}
