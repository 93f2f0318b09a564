"""What leaves the dashboard as a file: figures, the report, rows and saved maps."""
