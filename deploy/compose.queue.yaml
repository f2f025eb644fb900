# Added to compose.yaml, this has the dashboard queue its runs for `trust-boundary agents worker` on this machine, which
# has the engine. A run's record holds absolute paths, so both see your folder at one path, and as one user.
services:
  dashboard:
    user: ${TRUST_BOUNDARY_USER:?set it to the output of `echo $$(id -u):$$(id -g)`}
    working_dir: &folder ${TRUST_BOUNDARY_FOLDER:?set it to the absolute path of the folder with trust-boundary.yaml}
    volumes:
      - { type: bind, source: *folder, target: *folder, bind: { create_host_path: false } }
    command: [ui, --host=0.0.0.0, --port=8080, --runner=container, "--queue=redis://queue:6379"]
    environment: &password
      TRUST_BOUNDARY_QUEUE_PASSWORD: ${TRUST_BOUNDARY_QUEUE_PASSWORD:?set it to the output of `openssl rand -hex 24`}
    depends_on: [queue]

  queue:
    image: ${TRUST_BOUNDARY_REDIS_IMAGE:-redis:7-alpine}
    user: 65532:65532
    # The password comes on stdin, so that no list of processes shows it. Redis holds only ids, and saves nothing.
    entrypoint:
      - sh
      - -c
      - |
        exec redis-server --save "" --dir /tmp - <<END
        requirepass "$$TRUST_BOUNDARY_QUEUE_PASSWORD"
        END
    environment: *password
    ports:
      - 127.0.0.1:${TRUST_BOUNDARY_QUEUE_PORT:-6379}:6379
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    mem_limit: 256m
    pids_limit: 64
