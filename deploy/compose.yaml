# TUTELA_TASK=$PWD/task.toml docker compose -f deploy/compose.yaml up --detach
name: tutela

services:
  hub:
    build:
      context: ..
      dockerfile: deploy/Containerfile
    image: tutela
    command: serve /etc/tutela/task.toml --data /data --listen 0.0.0.0:7878 --no-link
    ports:
      - "7878:7878"
    volumes:
      - data:/data
      - type: bind
        source: ${TUTELA_TASK:?the full path of the task file}
        target: /etc/tutela/task.toml
        read_only: true
    restart: unless-stopped
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    ulimits:
      nofile: 65536

volumes:
  data:
