"""Small parts that every page shares."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from sta_explorer.components.glossary import GLOSSARY


def term(name: str) -> Component:
    """A name that explains itself on hover, focus or touch."""
    explained: Component = dmc.Tooltip(
        html.Span(name, className="term", tabIndex=0),
        label=GLOSSARY[name],
        multiline=True,
        w=260,
        withArrow=True,
        events={"hover": True, "focus": True, "touch": True},
        boxWrapperProps={"display": "inline-block", "component": "span"},
    )
    return explained


def icon(name: str) -> html.Span:
    return html.Span(className=f"icon icon-{name}")


def icon_button(name: str, title: str, **props: Any) -> html.Button:
    return html.Button(icon(name), title=title, className="icon-button", **aria(title), **props)


def aria(label: str) -> dict[str, Any]:
    return {"aria-label": label}


def problem(*children: Any) -> html.Div:
    return html.Div(list(children), className="problem", role="alert")


def hint(text: str) -> html.P:
    return html.P(text, className="hint")
