"""STA Explorer: the dashboard, the HTTP routes and the command line."""
