"""The frame around every page: header, routing, presenter mode and the Runs drawer."""
