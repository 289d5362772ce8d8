# docker compose up -d                      the service, at http://127.0.0.1:8000
# docker compose --profile archive up -d    also Orthanc, a scan that follows it, and its results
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
  EVENBLUR_SCORE_MODEL: ${EVENBLUR_SCORE_MODEL:-}
  EVENBLUR_SCORE_MODEL: ${EVENBLUR_SCORE_MODEL:-}
  EVENBLUR_MAX_BLUR: ${EVENBLUR_MAX_BLUR:-}
  EVENBLUR_MIN_SHARP_FRACTION: ${EVENBLUR_MIN_SHARP_FRACTION:-}

x-login: &login
  EVENBLUR_ARCHIVE_USER: ${EVENBLUR_ARCHIVE_USER:-evenblur}
  EVENBLUR_ARCHIVE_PASSWORD: ${EVENBLUR_ARCHIVE_PASSWORD:-}

x-credentials: &credentials
  <<: *login
  EVENBLUR_ARCHIVE_TOKEN: ${EVENBLUR_ARCHIVE_TOKEN:-}
  EVENBLUR_ARCHIVE_TOKEN_FILE: ${EVENBLUR_ARCHIVE_TOKEN_FILE:-}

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
    # Healthy if it has lately listed its source or stored a result.
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import sqlite3, sys, time
          scan = sqlite3.connect("file:archive.db?mode=rw", uri=True)
          query = "SELECT 1 FROM sources WHERE looked_at > :since OR stored_at > :since"
          sys.exit(not scan.execute(query, {"since": time.time() - float(sys.argv[1])}).fetchall())
        - ${EVENBLUR_SCAN_STALL_SECONDS:-900}
      interval: 30s
      timeout: 10s
      start_period: 15m
    environment:
      <<: [*judging, *credentials]
    volumes: ["models:/models:ro", "cache:/cache", "spool:/spool", "scans:/scans"]

  # It has the image's health check, which asks /readyz on port 8000.
  results:
    <<: *confined
    profiles: [archive]
    build: .
    image: evenblur-results:local
    mem_limit: 3g
    command: [results, /scans/archive.db, --host=0.0.0.0, --port=8000]
    depends_on: [scan]
    ports: ["127.0.0.1:${EVENBLUR_RESULTS_PORT:-8100}:8000"]
    environment:
      <<: *credentials
      EVENBLUR_API_KEY: ${EVENBLUR_API_KEY:-}
      EVENBLUR_ARCHIVE_LINK_URL: ${EVENBLUR_SCAN_SOURCE:-http://127.0.0.1:8042}
    volumes: ["cache:/cache", "spool:/spool", "scans:/scans"]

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
