"""`sta storage`."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from sta_explorer.cli.common import OUTPUT, json_option, print_json, print_table, state_dir_option


@click.command()
@state_dir_option
@click.option("--clear-unnamed", is_flag=True, help="Delete the unnamed runs that are not at work.")
@click.option("--delete", metavar="ID", multiple=True, help="A run, or an upload with its runs.")
@click.option("--backup", type=OUTPUT, metavar="FILE.tar", help="Write a consistent copy.")
@json_option
def storage(
    state_dir: Path, clear_unnamed: bool, delete: Sequence[str], backup: Path | None, as_json: bool
) -> None:
    """Show, clear or back up what a server has stored. It may be running."""
    from sta_explorer.service.state.backup import back_up
    from sta_explorer.service.state.database import Database
    from sta_explorer.service.state.disk_usage import DiskUsage
    from sta_explorer.service.state.reserve import using_reserve

    if backup:
        back_up(state_dir, backup)
        if not delete and not clear_unnamed:
            written = {"backup": str(backup), "size": backup.stat().st_size}
            return print_json(written) if as_json else click.echo(f"Wrote {backup}.")
    with closing(Database(state_dir, exclusive=False)) as database:
        stored = DiskUsage(database, state_dir)
        if delete or clear_unnamed:
            with using_reserve(state_dir):
                for name in delete:
                    stored.delete(name)
                if clear_unnamed:
                    stored.clear_unnamed()
                stored.compact()
        return (print_json if as_json else _print_summary)(stored.summary())


def _print_summary(summary: Any) -> None:
    from sta_explorer.service.state.sizes import as_size

    unnamed = summary["unnamed_runs"]
    rows = [("Kind", "Size", "Person", "Id", "Name")]
    for kind, part in (("upload", "uploads"), ("named run", "named_runs")):
        # repr keeps a name from sending control codes to the terminal.
        rows += [
            (kind, as_size(e["size"]), e["person"], e["id"], repr(e["name"])) for e in summary[part]
        ]
    rows.append((f"{unnamed['count']:,} unnamed runs", as_size(unnamed["size"]), "", "", ""))
    print_table([*rows, ("in all", as_size(summary["size"]), "", "", "")])
