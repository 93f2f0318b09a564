"""A zip or a folder of pictures, as a table of their features."""

import lzma
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import commonpath

import numpy as np
import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, listing, new_names
from sta_explorer.tables.encoders.pictures import FEATURE_NAMES, OWN_VECTOR, measure_picture
from sta_explorer.tables.encoders.pictures.thumbnails import bits_for, deep_brightest
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.captions import TABLE_SUFFIXES, keywords_column, read_companions
from sta_explorer.tables.formats.members import Member
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.progress import report
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.suggest.labels import Sign, label_signs
from sta_explorer.tables.table import FILE_COLUMN, Table

TASK = "Measuring pictures"
_FOLDER = "folder"
_NAMED_IN_A_NOTE = 20
_IS_TEST = "is_test"
_SPLIT = re.compile(
    r"(?i)(.*[-_. ])?((?P<train>train(ing)?)|test(ing)?|val(id|idation)?|dev|eval|pred)"
    r"[-_. ]?(set|data|images?|imgs?|\d*)"
)
_UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def read_pictures(members: Sequence[Member], options: Reading, notes: list[str]) -> Table:
    pictures = [member for member in members if member.is_picture]
    limits.check_picture_count(len(pictures))
    # The table comes first, so that a mistake in it is told before the slow part.
    paths = [picture.path for picture in pictures]
    about = _described(paths, *read_companions(members, paths, options))
    measured, skipped = _measure(pictures, _bits_used(pictures, notes))
    if not measured:
        raise InputError(f"None of the pictures can be read. {skipped[0]}")
    features = pd.DataFrame([row for row, _ in measured.values()], columns=list(FEATURE_NAMES))
    described = about.take(np.array(list(measured)))
    return replace(
        described,
        frame=pd.concat([described.frame, features], axis=1),
        notes=(*notes, *about.notes, *skipped, *_other_files(members)),
        thumbnails=tuple(thumbnail for _, thumbnail in measured.values()),
    )


def _bits_used(pictures: Sequence[Member], notes: list[str]) -> int:
    """Cameras store 12 bits in 16-bit files. One depth for all keeps dark pictures darker."""
    levels = []
    for picture in pictures:
        if picture.path.suffix.lower() == ".png" and picture.size <= limits.MAX_PICTURE_BYTES:
            with suppress(InputError):
                levels.append(deep_brightest(_content(picture)))
            if levels and levels[-1] >= 2**12:
                break
    bits = bits_for(max(levels, default=0))
    if bits < 16:
        notes.append(f"The 16-bit pictures use only {bits} bits, so they were scaled as such.")
    return bits


def _measure(
    pictures: Sequence[Member], bits: int
) -> tuple[dict[int, tuple[list[float], bytes]], list[str]]:
    """The features and thumbnail of each readable picture, by position, and notes on the rest."""
    measured = {}
    skipped: dict[str, list[str]] = defaultdict(list)
    for position, picture in enumerate(pictures):
        report(TASK, position, len(pictures))
        try:
            limits.check_picture_size(picture.size)
            measured[position] = measure_picture(_content(picture), bits)
        except InputError as error:
            skipped[str(error)].append(str(picture.path))
    report(TASK, len(pictures), len(pictures))
    notes = [f"Skipped {listing(files, _NAMED_IN_A_NOTE)}. {why}" for why, files in skipped.items()]
    return measured, notes


def _content(picture: Member) -> bytes:
    try:
        return picture.read()
    except _UNREADABLE as error:
        raise InputError("The file cannot be opened or unpacked.") from error


def _described(
    paths: Sequence[PurePosixPath], captions: Table, vectors: pd.DataFrame | None
) -> Table:
    """Each picture's file, subfolder and row of the table, and its vector in place of its look."""
    shared = commonpath([path.parent for path in paths])
    files = [path.relative_to(shared) for path in paths]
    own = pd.DataFrame({FILE_COLUMN: map(str, files)}, dtype="str")
    folders, is_test = _classes_and_split(files)
    if any(folders):
        own[_FOLDER] = pd.Series([folder or None for folder in folders], dtype="str")
    places = () if vectors is None else tuple(vectors.columns)
    given = list(captions.frame.columns)
    renamed = new_names(given, [*FEATURE_NAMES, *places, *own.columns, _IS_TEST])
    table = captions.frame.rename(columns=renamed)
    keywords = keywords_column(table)
    frame = pd.concat([own, table], axis=1)
    label = _label(
        {name: frame[name] for name in frame.columns if name not in (FILE_COLUMN, keywords)}
    )
    kinds = {renamed[name]: kind for name, kind in captions.kinds.items()}
    kinds |= {name: Kind.text for name in (FILE_COLUMN, keywords) if name}
    notes = list(captions.notes)
    # A test folder whose pictures have no class, as in a competition, cannot test anything.
    is_split = 0 < sum(is_test) < len(files) and (label is None or frame[label][is_test].count())
    if is_split:
        frame[_IS_TEST] = pd.Series(is_test, dtype=int)
        notes.append(f"Held out the {counted(sum(is_test), 'picture')} of the test folders.")
    roles = {name: Role.label if name == label else Role.shown for name in frame.columns}
    return Table(
        written={renamed[name]: cells for name, cells in captions.written.items()},
        frame=frame if vectors is None else pd.concat([frame, vectors], axis=1),
        blocks={OWN_VECTOR: places} if places else {},
        test_column=_IS_TEST if is_split else None,
        kinds=kinds | ({_FOLDER: Kind.category} if _FOLDER in own else {}),
        roles=roles | dict.fromkeys(FEATURE_NAMES if places else (), Role.ignored),
        notes=tuple(notes),
        missing_spellings=captions.missing_spellings,
        keywords_column=keywords,
    )


def _classes_and_split(files: Sequence[PurePosixPath]) -> tuple[list[str], list[bool]]:
    """A picture's class is its folder. In train/cat and in cat/test, it is cat."""
    folders = [file.parent.parts for file in files]
    levels = ({parts[at] for parts in folders if len(parts) > at} for at in (0, 1))
    at = next((at for at, names in enumerate(levels) if _are_splits(names)), None)
    if at is None:
        return ["/".join(parts) for parts in folders], [False] * len(files)
    inside: dict[str, set[str]] = defaultdict(set)
    for parts in folders:
        inside["".join(parts[at : at + 1])].update(parts[at + 1 : at + 2])
    classes, is_test = [], []
    for parts in folders:
        name = "".join(parts[at : at + 1])
        split = _SPLIT.fullmatch(name)
        # Unpacking a zip for each split gives seg_train/seg_train.
        depth = 0 if split is None else 1 + (inside[name] == {name})
        classes.append("/".join(parts[:at] + parts[at + depth :]))
        is_test.append(split is not None and not split["train"])
    return classes, is_test


def _are_splits(names: set[str]) -> bool:
    """A folder of trains beside one of cars is a class, and so are a blood test and a skin test."""
    found = [split for split in map(_SPLIT.fullmatch, names) if split]
    if {bool(split["train"]) for split in found} == {True, False}:
        return 2 * len(found) > len(names)
    return 0 < len(names) == sum(not split[1] for split in found)


def _label(columns: dict[str, pd.Series]) -> str | None:
    """A column that is named like a class, or else the folder, or else a likely category."""
    words = [n for n, values in columns.items() if isinstance(values.dtype, pd.StringDtype)]
    name, sign = next(iter(label_signs(columns, words).items()), (None, Sign.rival))
    if sign > Sign.kind_name and _FOLDER in columns and columns[_FOLDER].nunique() > 1:
        return _FOLDER
    return None if sign is Sign.rival else name


def _other_files(members: Sequence[Member]) -> list[str]:
    others = [
        str(member.path)
        for member in members
        if not member.is_picture and member.path.suffix.lower() not in TABLE_SUFFIXES
    ]
    files = counted(len(others), "file")
    return [f"Left out {files} of other types: {listing(others, 5)}."] if others else []
