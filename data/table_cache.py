"""Tables that are slow to make, kept on disk."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sta_explorer.data.drafts import drafting
from sta_explorer.data.errors import InputError
from sta_explorer.data.table import Table, load_table, save_table


def cached_table(folder: Path, make: Callable[[], Table]) -> Table:
    """The table in `folder`, made again if it is absent or damaged. Failing to keep it is fine."""
    with suppress(InputError):
        return load_table(folder)
    table = make()
    with suppress(OSError), drafting(folder) as draft:
        save_table(table, draft)
    return table
