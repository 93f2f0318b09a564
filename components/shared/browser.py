"""Callbacks that run in the browser, in a module of `assets/`."""

from typing import Any

from dash import Input, State, clientside_callback


def browser_callback(module: str, function: str, *dependencies: Any, **options: Any) -> None:
    """Call `function` of `assets/<module>.js` with the values and the callback context.

    Only a callback with an output is called when its page opens.
    """
    clientside_callback(_call(module, function, "...values, context"), *dependencies, **options)


def browser_event(module: str, function: str, *dependencies: Input | State) -> None:
    """Call `function` with the context alone, when a person changes or presses an input."""
    script = _call(module, function, "context")
    clientside_callback(script, *dependencies, prevent_initial_call=True)


def _call(module: str, function: str, arguments: str) -> str:
    # Dash withdraws its callback context as soon as the function first waits.
    return f"""async (...values) => {{
        const context = {{ ...dash_clientside.callback_context }};
        return (await import("./assets/{module}.js")).{function}({arguments});
    }}"""
