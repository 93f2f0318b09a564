"""The state folder's formats: the steps that lead to today's, and what earlier ones lack."""

import json
import sqlite3
from functools import partial
from pathlib import Path

import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.model.grid import Grid

# Script n takes a state folder from version n to n + 1. Released scripts never change.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        settings TEXT NOT NULL,
        task TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'pending',
        progress REAL NOT NULL DEFAULT 0,
        seconds REAL NOT NULL DEFAULT 0,
        error TEXT,
        measures TEXT,
        facts TEXT,
        method INTEGER NOT NULL,
        size INTEGER NOT NULL DEFAULT 0,
        used REAL NOT NULL
    );
    CREATE TABLE claims (
        person TEXT NOT NULL,
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        batch TEXT NOT NULL DEFAULT '',
        state TEXT NOT NULL DEFAULT 'active',
        priority INTEGER NOT NULL,
        tab TEXT,
        name TEXT,
        touched REAL NOT NULL,
        PRIMARY KEY (person, batch, run)
    );
    CREATE INDEX claims_by_run ON claims (run);
    CREATE INDEX runs_by_status ON runs (status);
    CREATE INDEX runs_by_use ON runs (used, size);
    CREATE TRIGGER batch_claims_end AFTER UPDATE OF status ON runs WHEN new.status != 'pending'
    BEGIN
        DELETE FROM claims WHERE run = new.id AND batch != '';
    END;
    CREATE TABLE frames (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        position INTEGER NOT NULL,
        message BLOB NOT NULL,
        PRIMARY KEY (run, position)
    );
    CREATE TABLE uploads (
        id TEXT PRIMARY KEY,
        file_name TEXT NOT NULL,
        size INTEGER NOT NULL,
        owner TEXT,
        origin TEXT,
        created REAL NOT NULL,
        stored INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE layouts (
        upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
        id TEXT NOT NULL,
        layout TEXT NOT NULL,
        PRIMARY KEY (upload, id)
    );
    CREATE TABLE holdings (
        person TEXT NOT NULL,
        upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
        data TEXT NOT NULL,
        name TEXT,
        touched REAL NOT NULL,
        PRIMARY KEY (person, upload)
    );
    """,
    """
    ALTER TABLE runs ADD COLUMN upload TEXT;
    UPDATE runs SET upload = substr(settings, instr(settings, '"data":"upload-') + 8, 39)
        WHERE instr(settings, '"data":"upload-');
    CREATE INDEX runs_by_upload ON runs (upload);
    UPDATE runs SET settings = spelt_out(settings, upload);
    CREATE TABLE tickets (
        id TEXT PRIMARY KEY,
        upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
        person TEXT NOT NULL,
        tab TEXT,
        settings TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'active',
        run TEXT,
        error TEXT
    );
    -- Labels that people assign: see `label_store.py`.
    CREATE TABLE label_layers (
        id INTEGER PRIMARY KEY,
        person TEXT NOT NULL,
        subject TEXT NOT NULL,
        upload TEXT REFERENCES uploads ON DELETE CASCADE,
        head TEXT,
        undone TEXT NOT NULL DEFAULT '[]',
        UNIQUE (person, subject)
    );
    CREATE TABLE label_edits (
        id TEXT PRIMARY KEY,
        layer INTEGER NOT NULL REFERENCES label_layers ON DELETE CASCADE,
        parent TEXT,
        version INTEGER NOT NULL,
        changes BLOB NOT NULL
    );
    CREATE INDEX label_edits_by_layer ON label_edits (layer);
    CREATE TABLE lessons (
        id TEXT PRIMARY KEY,
        owner TEXT NOT NULL,
        text TEXT NOT NULL,
        created REAL NOT NULL
    );
    CREATE TABLE questions (
        lesson TEXT NOT NULL,
        id TEXT NOT NULL,
        text TEXT NOT NULL,
        is_closed INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (lesson, id)
    );
    -- With no row id, the order in which people answered is not kept.
    CREATE TABLE answers (
        lesson TEXT NOT NULL,
        question TEXT NOT NULL,
        voter TEXT NOT NULL,
        answer TEXT NOT NULL,
        PRIMARY KEY (lesson, question, voter),
        FOREIGN KEY (lesson, question) REFERENCES questions ON DELETE CASCADE
    ) WITHOUT ROWID;
    CREATE TABLE presentations (
        id TEXT PRIMARY KEY,
        owner TEXT NOT NULL,
        link TEXT,
        touched REAL NOT NULL
    );
    -- A file that was uploaded over HTTP was in nobody's list.
    INSERT OR IGNORE INTO holdings (person, upload, data, touched)
        SELECT owner, id, id, created FROM uploads WHERE owner IS NOT NULL;
    -- Batches find their runs by identity, which has changed: no page would show these.
    DELETE FROM claims WHERE batch != '';
    """,
    """
    -- Labels follow their rows' content, and outlast the upload: see `label_store.py`. The server
    -- fills in `subject` and `rows` of the stored ones when it starts.
    CREATE TABLE label_sets (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person TEXT NOT NULL,
        subject TEXT,
        head TEXT,
        undone TEXT NOT NULL DEFAULT '[]',
        edited REAL NOT NULL DEFAULT 0,
        former_subject TEXT,
        former_upload TEXT
    );
    CREATE INDEX label_sets_by_person ON label_sets (person);
    CREATE TABLE label_states (
        id TEXT PRIMARY KEY,
        label_set INTEGER NOT NULL REFERENCES label_sets ON DELETE CASCADE,
        parent TEXT,
        rows TEXT,
        version INTEGER NOT NULL,
        content BLOB NOT NULL
    );
    CREATE INDEX label_states_by_set ON label_states (label_set);
    CREATE TABLE labelled_tables (
        label_set INTEGER NOT NULL REFERENCES label_sets ON DELETE CASCADE,
        rows TEXT NOT NULL,
        PRIMARY KEY (label_set, rows)
    );
    CREATE TABLE row_keys (
        id TEXT PRIMARY KEY,
        version INTEGER NOT NULL,
        about TEXT NOT NULL,
        keys BLOB NOT NULL
    );
    INSERT INTO label_sets
        SELECT id, person, NULL, head, undone,
            (SELECT coalesce(max(rowid), 0) FROM label_edits WHERE layer = label_layers.id),
            subject, upload
        FROM label_layers;
    INSERT INTO label_states SELECT id, layer, parent, NULL, version, changes FROM label_edits;
    DROP TABLE label_edits;
    DROP TABLE label_layers;
    ALTER TABLE uploads ADD COLUMN checksum TEXT;
    """,
    """
    -- A data name's schema. NULL stands for the one that `old_schemas.py` works out on first use.
    CREATE TABLE schemas (
        data TEXT PRIMARY KEY,
        upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
        schema BLOB
    );
    INSERT INTO schemas (data, upload)
        SELECT id, id FROM uploads UNION SELECT upload || '-' || id, upload FROM layouts;
    """,
)


def migrate(connection: sqlite3.Connection, folder: Path, version: int) -> None:
    connection.create_function("spelt_out", 2, partial(_spelt_out, folder))
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")


def version_1_positions(grid: Grid, units: Ints) -> Floats:
    """Where its stored frames draw each row: at a fixed random spot in its cell."""
    shares = np.random.default_rng(1).random((len(units), 2), dtype=np.float32) - np.float32(0.5)
    positions: Floats = grid.positions[units]
    drawn = np.random.default_rng(0).permutation(len(units))
    positions[drawn] += shares * np.float32(0.68 if grid.hexagonal else 0.8)
    return positions


def _spelt_out(folder: Path, stored: str, upload: str | None) -> str:
    """Version 1's settings, with what it left to defaults. A damaged record stays as it is."""
    from sta_explorer.service.settings import RunSettings

    try:
        values = json.loads(stored)
        tables = folder.glob(f"uploads/{upload}/tables/*/table.json")
        has_test_rows = values["data"] in ("mnist", "activity") or any(
            json.loads(table.read_bytes())["facts"]["test_column"] for table in tables
        )
        if values["held_out"] is None and not has_test_rows:
            values["held_out"] = 0.2
        return RunSettings.stored(values).model_dump_json()
    except (OSError, ValueError, LookupError, TypeError):
        return stored
