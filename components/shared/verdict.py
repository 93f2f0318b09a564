"""The answer to "is it real?", as Explore and Compare both show it."""

import re

from dash import html

from sta_explorer.components.shared.context import current_runs, remembered
from sta_explorer.components.shared.questions import questions
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.results.headline import Headline, headline_of
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.results.verdict import Verdict, verdict_of
from sta_explorer.service.scheduling.batches import BatchState

BY_CONSTRUCTION = "Labels assigned on a map agree with it by construction, so none is scored."


def verdict_card(
    sweep: Sweep, state: BatchState, *, is_coming: bool = False, shown: str | None = None
) -> html.Div:
    """`shown` is the finished run on show, whose score is the only one in sight."""
    if current_runs().datasets.dataset(sweep.settings.data).is_own(sweep.settings.label):
        return html.Div([html.H2("No verdict"), hint(BY_CONSTRUCTION)], className="verdict-card")
    headline = None
    if shown:
        headline = remembered(
            f"headline/{shown}", lambda: headline_of(current_runs().result(shown))
        )
    tested, rest = map(state.done.get, sweep.verdict_jobs())
    found = None
    if tested is not None and rest is not None:
        found = remembered(f"verdict/{rest.id}", lambda: _verdict(tested.id, rest.facts or {}))
    if found is None:
        records = filter(None, map(state.records.get, sweep.verdict_jobs()))
        failure = next((f"The test failed: {r.error}" for r in records if r.error), None)
        waiting = "Testing on unseen rows…" if state.is_running or is_coming else "Not tested yet."
        parts = [html.H2("Is it real?"), *_score(headline), hint(failure or waiting)]
        return html.Div([*parts, *questions(sweep.settings)], className="verdict-card")
    evidence = found.evidence
    evidence += " The labels that you assigned play no part." * bool(sweep.settings.edits)
    test = html.Details([html.Summary("How the labels were tested"), hint(_unbroken(evidence))])
    is_unseen = headline and found.kind == "real" and not headline.is_above_chance
    caveat = [hint("This map alone is not enough to show it.")] if is_unseen else []
    asked = questions(sweep.settings, found.findings)
    return html.Div(
        [html.H2(found.sentence), *_score(headline), *caveat, *asked, test],
        className=f"verdict-card {'in-doubt' if found.is_in_doubt else found.kind}",
    )


def _score(headline: Headline | None) -> list[html.P]:
    if headline is None:
        return []
    score = html.B([term(headline.target.headline), " ", headline.target.text(headline.value)])
    words = _unbroken(f" {headline.details} {headline.note}")
    return [html.P([score, words], className="hint headline")]


def _unbroken(text: str) -> str:
    return re.sub(r" ([=<]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", text)


def _verdict(run: str, facts: dict[str, object]) -> Verdict:
    result = current_runs().result(run)
    return verdict_of(result.dataset, facts, lambda: result)
