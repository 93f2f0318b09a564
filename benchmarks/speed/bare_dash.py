"""A Dash app with one callback, which sends a figure again: `PORT FIGURE.json`."""

import json
import logging
import sys
from pathlib import Path

import waitress
from dash import Dash, Input, Output, dcc, html

# Clicks the button, and waits until the figure has been drawn again.
REDRAW = """() => new Promise((done) => {
  const began = performance.now();
  document.querySelector(".js-plotly-plot").once("plotly_react", () => {
    setTimeout(() => done((performance.now() - began) / 1000));
  });
  document.getElementById("again").click();
})"""


def main(port, path):
    figure = json.loads(Path(path).read_text())
    app = Dash(__name__, use_async=False, include_assets_files=False)
    app.layout = [html.Button(id="again"), dcc.Graph(id="map", config={"displayModeBar": False})]

    @app.callback(Output("map", "figure"), Input("again", "n_clicks"))
    def redraw(clicks):
        # Plotly draws nothing unless the points have moved.
        shift = (clicks or 0) % 2 / 10
        moved = [t | {"x": [x + shift for x in t["x"]]} if "x" in t else t for t in figure["data"]]
        return figure | {"data": moved}

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    waitress.serve(app.server, listen=f"127.0.0.1:{port}")


if __name__ == "__main__":
    main(*sys.argv[1:])
