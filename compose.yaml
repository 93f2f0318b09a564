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
      - "8050:8050"
    environment: # Passed on when they are set.
      - STA_LOG_LEVEL
      - STA_MEMORY
      - STA_QUOTA
      - STA_SCHEDULER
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
