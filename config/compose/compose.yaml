# Databend and a gateway, for trying them out on one machine. docs/deploying.md has the commands.
name: infergate

services:
  gateway:
    image: infergate:cpu
    build: {context: ../.., target: cpu}
    command: [serve]
    environment:
      # Its port is not published, so only Databend can call.
      INFERGATE_AUTH_ANONYMOUS: "true"
    volumes:
      - tmp:/tmp # Keeps the downloaded models.
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 4g
    stop_grace_period: 30s
    restart: unless-stopped

  databend:
    # This version has no telemetry. From v1.2.794 on, it cannot be turned off without a licence.
    image: docker.io/datafuselabs/databend:v1.2.784-nightly
    environment:
      QUERY_ENABLE_UDF_SERVER: "true"
      QUERY_UDF_SERVER_ALLOW_LIST: http://gateway
      QUERY_UDF_SERVER_ALLOW_INSECURE: "true"
      STORAGE_ALLOW_INSECURE: "true" # For fs:///data.
    ports:
      - 127.0.0.1:8000:8000 # Loopback only, since root has no password.
    volumes:
      - databend:/var/lib/databend
      - ${DATA:-../../samples}:/data:ro
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/v1/health"]
      interval: 5s
      start_period: 1m
    depends_on:
      gateway: {condition: service_healthy}

volumes:
  tmp:
  databend:
