"""`sta storage`."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from sta_explorer.cli.common import (
    FOLDER,
    OUTPUT,
    json_option,
    print_json,
    print_table,
    state_dir_option,
)
from sta_explorer.tables.errors import InputError

EARLIER_VERSION = (
    "This folder is from an earlier release, whose server may be using it. "
    "Start this release's server on it once, which upgrades it."
)


@click.command()
@state_dir_option
@click.option("--clear-unnamed", is_flag=True, help="Delete the unnamed runs that are not at work.")
@click.option("--delete", metavar="ID", multiple=True, help="A run, an upload or labels.")
@click.option("--backup", type=OUTPUT, metavar="FILE.tar", help="Write a consistent copy.")
@click.option("--export", type=FOLDER, help="Write everyone's labels, lessons and answers here.")
@click.option("--code", metavar="PERSON", help="Print the code that gives a person their work.")
@json_option
def storage(
    state_dir: Path,
    clear_unnamed: bool,
    delete: Sequence[str],
    backup: Path | None,
    export: Path | None,
    code: str | None,
    as_json: bool,
) -> None:
    """Show, clear, export or back up what a server has stored. It may be running."""
    from sta_explorer.service.state.backup import back_up
    from sta_explorer.service.state.database import Database
    from sta_explorer.service.state.disk_usage import DiskUsage
    from sta_explorer.service.state.label_store import LabelStore
    from sta_explorer.service.state.reserve import using_reserve
    from sta_explorer.service.state.work import Work

    if backup:
        back_up(state_dir, backup)
        if not (delete or clear_unnamed or export or code):
            written = {"backup": str(backup), "size": backup.stat().st_size}
            return print_json(written) if as_json else click.echo(f"Wrote {backup}.")
    with closing(Database(state_dir, exclusive=False)) as database:
        stored = DiskUsage(database, state_dir)
        work = Work(stored, LabelStore(database))
        # In an earlier version, deleting an upload would delete the labels on it.
        if not database.is_current and (export or code or any("-" in name for name in delete)):
            raise InputError(EARLIER_VERSION)
        if code:
            found = work.code_of(code)
            return print_json({"code": found}) if as_json else click.echo(found)
        if export:
            click.echo(f"Wrote {work.export(export):,} files to {export}.", err=as_json)
        if delete or clear_unnamed:
            with using_reserve(state_dir):
                for name in delete:
                    (work.delete_labels if name.startswith("labels-") else stored.delete)(name)
                if clear_unnamed:
                    stored.clear_unnamed()
                stored.compact()
        if not database.is_current:
            click.echo(f"Labels and lessons are not listed. {EARLIER_VERSION}", err=True)
        summary = stored.summary() | (work.summary() if database.is_current else {})
        return (print_json if as_json else _print_summary)(summary)


def _print_summary(summary: Any) -> None:
    from sta_explorer.service.state.sizes import as_size
    from sta_explorer.tables.cells import counted

    unnamed = summary["unnamed_runs"]
    rows = [("Kind", "Size", "Person", "Id", "Name")]
    for kind, part in (("upload", "uploads"), ("named run", "named_runs")):
        # repr keeps a name from sending control codes to the terminal.
        rows += [
            (kind, as_size(e["size"]), e["person"], e["id"], repr(e["name"])) for e in summary[part]
        ]
    for kind, part, unit in (("labels", "labels", "row"), ("lesson", "lessons", "answer")):
        rows += [
            (kind, counted(e[f"{unit}s"], unit), e["person"], e["id"], repr(e["name"]))
            for e in summary.get(part, ())
        ]
    rows.append((f"{unnamed['count']:,} unnamed runs", as_size(unnamed["size"]), "", "", ""))
    print_table([*rows, ("in all", as_size(summary["size"]), "", "", "")])
