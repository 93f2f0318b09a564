"""Small parts that every page shares."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Output, dcc, html
from dash.development.base_component import Component

from sta_explorer.components.shared.glossary import GLOSSARY
from sta_explorer.components.shared.palette import class_colour

Options = list[dict[str, Any]]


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


def icon_button(name: str, title: str, **props: Any) -> html.Button:
    icon = html.Span(className=f"icon icon-{name}")
    return html.Button(icon, title=title, className="icon-button", **aria(title), **props)


def aria(label: str) -> dict[str, Any]:
    return {"aria-label": label}


def problem(*children: Any) -> html.Div:
    return html.Div(list(children), className="problem", role="alert")


def hint(text: str) -> html.P:
    return html.P(text, className="hint")


def as_items(titles: Mapping[str, str]) -> Options:
    return [{"value": value, "label": title} for value, title in titles.items()]


def grouped(groups: Mapping[str, Mapping[str, str]]) -> Options:
    return [{"group": name, "items": as_items(titles)} for name, titles in groups.items() if titles]


def busy(element: str) -> html.Div:
    """Covers its panel with a spinner during a callback that has `running=while_busy(element)`."""
    return html.Div(id=element, className="busy", hidden=True)


def while_busy(element: str) -> list[tuple[Output, Any, Any]]:
    return [(Output(element, "hidden"), False, True)]


def file_button(
    element: str, text: str, accept: str | None = None, *, hidden: bool = False
) -> html.Label:
    """The label names the file input, which takes its clicks and the keyboard's focus."""
    upload = dcc.Upload(text, id=element, accept=accept, disable_click=True)
    return html.Label(upload, className="text-button choose-file", hidden=hidden)


def poll(element: str) -> dcc.Interval:
    """Ticks while a callback sets its `max_intervals` to -1."""
    return dcc.Interval(id=element, interval=1000, max_intervals=0)


def while_polling(element: str) -> list[tuple[Output, Any, Any]]:
    """Dash drops a reply that a newer request has overtaken, so a poll waits for its reply."""
    return [(Output(element, "disabled"), True, False)]


def plain_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> html.Table:
    head = html.Tr([html.Th(title, scope="col") for title in header])
    body = [html.Tr([html.Th(name, scope="row"), *map(html.Td, rest)]) for name, *rest in rows]
    return html.Table([html.Thead(head), html.Tbody(body)], className="values")


def dialog(element: str, title: str, size: str, content: Any = None) -> Component:
    modal: Component = dmc.Modal(
        content, id=element, title=title, size=size, closeButtonProps=aria("Close")
    )
    return modal


def download_button(text: str, element: dict[str, Any]) -> Component:
    button: Component = dmc.Button(text, id=element, variant="default", size="xs", w=72)
    return button


def class_bars(counts: Mapping[str, int], *, largest_first: bool = False) -> html.Div:
    """Rows in each class, as bars in the classes' colours. Empty classes are left out."""
    most = max(counts.values(), default=0)
    cells: list[Component] = []
    classes = enumerate(counts.items())
    for code, (name, count) in sorted(classes, key=lambda entry: -entry[1][1] * largest_first):
        if count:
            style = {"width": f"{100 * count / most:.1f}%", "background": class_colour(code)}
            cells += [html.Span(name, title=name), html.I(style=style), html.Span(f"{count:,}")]
    return html.Div(cells, className="class-bars")


def to_be_filled(*, several: bool = False) -> dict[str, Any]:
    """A picker's props until a callback fills it. Without them it reports changes of its own."""
    return {"data": [], "value": [] if several else None}
