"""Flow and mass cytometry's .fcs files: an event a row, and a channel a column."""

import re
import warnings
from collections import Counter
from pathlib import Path

import flowio
import numpy as np
import pandas as pd

from sta_core.arrays import Floats
from sta_explorer.tables import limits
from sta_explorer.tables.cells import listing, unique_names
from sta_explorer.tables.errors import InputError, damage_of
from sta_explorer.tables.formats.options import Reading, reading_answer
from sta_explorer.tables.schema import Kind, Notes, Role
from sta_explorer.tables.table import Table

# The clock, the counter, and what a mass cytometer says about each pulse.
_OF_THE_RUN = re.compile(
    r"(?i)time|hdr-.*|tlsw|tmsw|event ?#|(event|cell)_length|center|offset|width|residual"
)
_SCATTER = re.compile(r"(?i)[a-z]?[fs]sc|[fs]s[ -]")
# Some programs export values that have been through an arcsinh or a logicle already.
_HIGHEST_IF_TRANSFORMED = 20
_COMPENSATED, _AS_STORED = "compensated", "stored"


def read_fcs(path: Path, options: Reading) -> Table:
    notes = Notes()
    # Many instruments give the end of the data one byte late.
    leniently = {"ignore_offset_error": True, "nextdata_offset": 0}
    with damage_of("FCS"), warnings.catch_warnings(action="ignore"):
        about = flowio.FlowData(path, only_text=True, **leniently)
        limits.check_shape(about.event_count, about.channel_count)
        if about.text["p1b"].strip() == "24":
            raise InputError("Its values have 24 bits. Export it again from FlowJo or flowCore.")
        events = flowio.FlowData(path, **leniently).as_array()
        channels = [channel.strip() for channel in about.pnn_labels]
        spillover = about.text.get("spillover", about.text.get("spill", "")).strip()
        used, matrix = _spillover(channels, spillover or "0", notes)
        choices = (_COMPENSATED, _AS_STORED) if used else ()
        if options.matrix not in (None, _COMPENSATED, _AS_STORED):
            raise InputError(f"Its values can be {_COMPENSATED!r} or {_AS_STORED!r}.")
        if used and options.matrix != _AS_STORED:
            events[:, used] = events[:, used] @ np.linalg.inv(matrix)
            note = f"Compensated {len(used)} channels by the file's spillover matrix."
            notes[note] = reading_answer("Use the values as stored", "matrix", _AS_STORED)
    if int(about.text.get("nextdata", 0)):
        notes["The file holds several data sets, and this is the first."] = None
    names = _names(channels, [marker.strip() for marker in about.pns_labels])
    of_the_run = [
        n for n, channel in zip(names, channels, strict=True) if _OF_THE_RUN.fullmatch(channel)
    ]
    return Table(
        frame=pd.DataFrame(events.astype(np.float32, order="F"), columns=names, copy=False),
        kinds=dict.fromkeys(names, Kind.number),
        roles=dict.fromkeys(of_the_run, Role.shown),
        transforms={
            name: "none" if _SCATTER.match(channel) else "arcsinh"
            for name, channel, top in zip(names, channels, events.max(0, initial=0), strict=True)
            if name not in of_the_run and top > _HIGHEST_IF_TRANSFORMED
        },
        matrices=choices,
        matrix=(options.matrix or _COMPENSATED) if used else None,
    ).noting(notes)


def _names(channels: list[str], markers: list[str]) -> list[str]:
    """The marker's, with the channel's where a marker has both an area and a height."""
    uses = Counter(markers)
    return unique_names(
        f"{marker} ({channel})" if marker and uses[marker] > 1 else marker or channel
        for channel, marker in zip(channels, markers, strict=True)
    )


def _spillover(channels: list[str], keyword: str, notes: Notes) -> tuple[list[int], Floats]:
    """The keyword lists a count, the channels, and then each dye's share in each."""
    count, *cells = (cell.strip() for cell in keyword.split(","))
    named, shares = cells[: int(count)], cells[int(count) :][: int(count) ** 2]
    # Miltenyi's files list the channels with no shares where nothing spills over.
    matrix = np.array(shares, float).reshape(len(named), -1) if shares else np.eye(len(named))
    places = {str(j + 1): j for j in range(len(channels))} | {c: j for j, c in enumerate(channels)}
    if np.array_equal(matrix, np.eye(len(named))):
        return [], matrix
    if absent := [name for name in named if name not in places]:
        # An export of compensated values renames the channels, and keeps the matrix.
        notes[f"The values are as stored: the spillover matrix is for {listing(absent, 3)}."] = None
    return [] if absent else [places[name] for name in named], matrix
