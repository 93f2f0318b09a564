"""Callbacks that run in the browser, in a module of `assets/`."""

from typing import Any

from dash import clientside_callback


def browser_callback(module: str, function: str, *dependencies: Any, **options: Any) -> None:
    """Call `function` of `assets/<module>.js` with the values and the callback context."""
    clientside_callback(
        # Dash withdraws its callback context as soon as the function first waits.
        f"""async (...values) => {{
            const context = {{ ...dash_clientside.callback_context }};
            return (await import("./assets/{module}.js")).{function}(...values, context);
        }}""",
        *dependencies,
        **options,
    )
