"""Callbacks that run in the browser, in a module of `assets/`."""

from typing import Any

from dash import clientside_callback


def browser_callback(module: str, function: str, *dependencies: Any, **options: Any) -> None:
    """Call `function` of `assets/<module>.js`. A page loads only the modules that it calls."""
    clientside_callback(
        f"async (...values) => (await import('./assets/{module}.js')).{function}(...values)",
        *dependencies,
        **options,
    )
