x-cluster: &cluster
  build: .
  profiles: [cluster]
  networks: [cluster]
  init: true
  healthcheck:
    disable: true
  restart: unless-stopped

services:
  sta:
    build: .
    ports:
      - "${STA_PORT:-8050}:8050"
    environment: # Passed on when they are set. The image fixes the host, the port and the state folder.
      - STA_DATA_DIR
      - STA_DOWNLOAD
      - STA_LOG_LEVEL
      - STA_MEMORY
      - STA_PREPARE_LESSONS
      - STA_PUBLIC_URL
      - STA_QUOTA
      - STA_REQUIRE_TOKEN
      - STA_SCHEDULER
      - STA_TEXT_MODEL
      - STA_URL_PREFIX
      - STA_WORKERS
    volumes:
      - state:/state
    networks: [default, cluster]
    init: true
    restart: unless-stopped

  scheduler:
    <<: *cluster
    command: dask scheduler --no-dashboard

  worker:
    <<: *cluster
    command: dask worker tcp://scheduler:8786 --nthreads 1 --no-dashboard
    deploy:
      replicas: 2

networks:
  cluster:
    internal: true # Whoever reaches a Dask scheduler can run code on its workers.

volumes:
  state:
