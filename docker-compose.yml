# docker compose up -d                      the service, at http://127.0.0.1:8000
# docker compose --profile archive up -d    also Orthanc, and a scan that follows it
# Variables come from the shell or from .env. See docs/deployment.md.

x-confined: &confined
  read_only: true
  tmpfs: ["/tmp:size=64m"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

x-judging: &judging
  EVENBLUR_MAX_BLUR: ${EVENBLUR_MAX_BLUR:-}
  EVENBLUR_MIN_SHARP_FRACTION: ${EVENBLUR_MIN_SHARP_FRACTION:-}

x-login: &login
  EVENBLUR_ARCHIVE_USER: ${EVENBLUR_ARCHIVE_USER:-evenblur}
  EVENBLUR_ARCHIVE_PASSWORD: ${EVENBLUR_ARCHIVE_PASSWORD:-}

services:
  evenblur:
    <<: *confined
    build: .
    image: evenblur:local
    mem_limit: 3g
    ports: ["127.0.0.1:${EVENBLUR_PORT:-8000}:8000"]
    environment:
      <<: *judging
      EVENBLUR_API_KEY: ${EVENBLUR_API_KEY:-}
      EVENBLUR_TEXTURE_MODEL: ${EVENBLUR_TEXTURE_MODEL:-}
    volumes: ["models:/models", "cache:/cache", "spool:/spool"]

  scan:
    <<: *confined
    profiles: [archive]
    build: .
    image: evenblur-scan:local
    mem_limit: 3g
    command:
      - scan
      - ${EVENBLUR_SCAN_SOURCE:-http://orthanc:8042}
      - --db=/scans/archive.db
      - --follow
      - --workers=${EVENBLUR_SCAN_WORKERS:-2}
    healthcheck: {disable: true}
    environment:
      <<: [*judging, *login]
      EVENBLUR_ARCHIVE_TOKEN: ${EVENBLUR_ARCHIVE_TOKEN:-}
      EVENBLUR_ARCHIVE_TOKEN_FILE: ${EVENBLUR_ARCHIVE_TOKEN_FILE:-}
    volumes: ["models:/models:ro", "cache:/cache", "spool:/spool", "scans:/scans"]

  orthanc:
    <<: *confined
    profiles: [archive]
    build: docker/orthanc
    image: evenblur-orthanc:local
    mem_limit: 3g
    ports: ["127.0.0.1:8042:8042", "127.0.0.1:4242:4242"]
    environment: *login
    volumes: ["archive:/archive"]

volumes:
  models:
  cache:
  spool:
  scans:
  archive:
