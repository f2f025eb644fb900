# The dashboard, with its policy, agents and runs in a volume. It has no engine's socket, since that would give root on
# this machine to whoever has the token. To make marketplace runs, add compose.queue.yaml.
name: trust-boundary

services:
  dashboard:
    image: ${TRUST_BOUNDARY_IMAGE:-trust-boundary-eval:local}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      TRUST_BOUNDARY_UI_TOKEN: ${TRUST_BOUNDARY_UI_TOKEN:?set it to the output of `openssl rand -hex 24`}
    ports:
      - 127.0.0.1:${TRUST_BOUNDARY_PORT:-8080}:8080
    volumes:
      - data:/data
    restart: unless-stopped
    # A dashboard that is killed leaves its data locked for 30 seconds, and podman kills at once unless this is set.
    stop_grace_period: 30s
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    mem_limit: 1g
    pids_limit: 512

volumes:
  data:
