services:
  sta:
    build: .
    ports:
      - "8050:8050"
    volumes:
      - state:/state
    restart: unless-stopped

volumes:
  state:
