"""From a file to features: formats, the columns' roles, and encoders."""
