"""Public files as their authors saved them. They are not part of the repository."""

from pathlib import Path

import pytest

TABLES = Path(__file__).resolve().parents[3] / "shared" / "tables"
needs_tables = pytest.mark.skipif(not TABLES.is_dir(), reason="../shared/tables is absent")
