"""Where data comes from: uploads, files and data sets."""
