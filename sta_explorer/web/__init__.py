"""The web server: app factory, HTTP routes and access."""
