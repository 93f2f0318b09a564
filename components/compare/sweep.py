"""The sweep: small maps across κ, and the measures as curves over κ."""

from functools import partial
from typing import Any

from dash import html

from sta_core.analysis.gain import GAIN_COVERAGE
from sta_explorer.components.compare.curves import Curve, Line, curves_table, in_print, on_screen
from sta_explorer.components.shared import figures
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.gains import gains_of
from sta_explorer.components.shared.glossary import MEASURE_TITLES
from sta_explorer.components.shared.study import Findings, Question, Study, as_csv
from sta_explorer.components.shared.verdict import verdict_card
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.results.gains import Gains
from sta_explorer.service.results.headline import count_relabelled, relabelled_note
from sta_explorer.service.scheduling.batches import BatchState

# The κ at which the head behind a measure is untrained, and so has no point.
UNTRAINED = {"reconstruction_error": 1, "classification_error": 0}
# Mid-tones, which read on both themes.
LINES = {"train": ("training", "#7b8494"), "held_out": ("held-out", "#e64980")}
RIBBONS_NOTE = (
    "Lines are means over the seeds, and bands span them. "
    f"The gain's is its {GAIN_COVERAGE:.0%} interval."
)


def findings(question: Question, state: BatchState) -> Findings:
    sweep = question.sweep
    panels = [
        question.panel(
            f"κ = {kappa:g}" + ", shuffled" * shuffled, sweep.job(kappa, shuffled=shuffled), state
        )
        for shuffled in (False, True)
        for kappa in sweep.kappas
    ]
    if not state.measures:
        return Findings(panels, columns=len(sweep.kappas))
    points = sweep.points(state.measures)
    measures = ["csi", "reconstruction_error", question.target.head_measure]
    curves = [_measure_curve(points, measure) for measure in measures]
    if (gains := gains_of(sweep, state)) and gains.by_kappa:
        curves.append(_gain_curve(gains))
    graphs = [html.Div([html.H2(term(c.title)), figures.graph(on_screen(c))]) for c in curves]
    keys = [html.Span(title, className=f"key key-{part}") for part, (title, _) in LINES.items()]
    key = [*keys, html.Span("shuffled labels", className="key key-chance"), hint(RIBBONS_NOTE)]
    if sweep.seeds > 1:
        key.append(hint("The small maps are the first seed's."))
    details = [html.Div(graphs, className="sweep-curves"), html.Div(key, className="curve-key")]
    note = "Every line is of shuffled labels. " * sweep.settings.shuffled + RIBBONS_NOTE
    files = {kind: partial(in_print, curves, note, kind) for kind in ("png", "svg", "pdf")}
    return Findings(
        panels, len(sweep.kappas), details, files=as_csv(lambda: curves_table(curves)) | files
    )


def _measure_curve(points: list[dict[str, Any]], measure: str) -> Curve:
    def line(part: str, is_shuffled: bool) -> Line:
        series = {p["kappa"]: p["shuffled"] if is_shuffled else p for p in points}
        known = [
            (kappa, found[part][measure], *found["range"][part][measure])
            for kappa, found in series.items()
            if found[part].get(measure) is not None and kappa != UNTRAINED.get(measure)
        ]
        name, colour = LINES[part]
        return Line(name + ", shuffled labels" * is_shuffled, colour, known, is_shuffled)

    lines = [line(part, is_shuffled) for is_shuffled in (False, True) for part in LINES]
    return Curve(MEASURE_TITLES[measure], lines, is_share=measure == "classification_error")


def _gain_curve(gains: Gains) -> Curve:
    points = [(kappa, gain.value, gain.low, gain.high) for kappa, gain in gains.by_kappa.items()]
    line = Line(*LINES["held_out"], [(0, 0, 0, 0), *points])
    return Curve("Gain over κ = 0", [line], is_share=gains.target.is_share)


def verdict(question: Question, state: BatchState) -> list[Any]:
    gains = gains_of(question.sweep, state)
    note = gains and relabelled_note(_relabelled(question, state))
    advice = gains and html.P(f"{gains.advice} {note}".strip(), id="advice")
    return [verdict_card(question.sweep, state), advice]


def _relabelled(question: Question, state: BatchState) -> int:
    if not question.settings.edits:
        return 0
    return count_relabelled(current_runs().result(state.done[question.sweep.true_jobs()[0]].id))


SWEEP = Study(
    "Sweep",
    "Maps at κ = 0, 0.2 … 1 from the same start, and the same again on shuffled labels.",
    lambda question: question.sweep.jobs(),
    findings,
    verdict,
    fields=("seeds",),
    button="Sweep",
    starts_at_once=False,
)
