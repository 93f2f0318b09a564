"""A zip or a folder of pictures, as a table of their features."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import commonpath

import numpy as np
import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, listing
from sta_explorer.tables.encoders.pictures import FEATURE_NAMES, OWN_VECTOR, measure_picture
from sta_explorer.tables.encoders.pictures.thumbnails import bits_for, deep_brightest
from sta_explorer.tables.encoders.words import LIST_SEPARATOR, wordiest
from sta_explorer.tables.errors import InputError, damage_of
from sta_explorer.tables.formats.captions import TABLE_SUFFIXES, Companions
from sta_explorer.tables.formats.members import PICTURE_SUFFIXES, Member
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.progress import report
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.suggest.kinds import guess_kind
from sta_explorer.tables.suggest.labels import Sign, label_signs
from sta_explorer.tables.table import FILE_COLUMN, Table

TASK = "Measuring pictures"
_FOLDER = "folder"
_SPLIT = re.compile(
    r"(?i)(.*[-_. ])?((?P<train>train(ing)?)|test(ing)?|val(id|idation)?|dev|eval|pred)"
    r"[-_. ]?(set|data|images?|imgs?|\d*)"
)
_KEYWORDS = re.compile(
    r"(?i)(.*[\W_])?(key[\W_]?words?|tags?|captions?|descriptions?|text|words|terms)"
)


def read_pictures(members: Sequence[Member], options: Reading) -> Table:
    pictures = [member for member in members if member.is_picture]
    limits.check_count(len(pictures), limits.MAX_PICTURES, "pictures")
    # The tables come first, so that a mistake in them is told before the slow part.
    given = Companions(members, options)
    bits, measured, skipped = _bits_used(pictures), {}, defaultdict[str, list[str]](list)
    for place, picture in enumerate(pictures):
        report(TASK, place, len(pictures))
        try:
            measured[place] = measure_picture(_content(picture), bits)
        except InputError as error:
            skipped[str(error)].append(str(picture.path))
    report(TASK, len(pictures), len(pictures))
    notes = [f"Skipped {listing(files, 20)}. {why}" for why, files in skipped.items()]
    if not measured:
        raise InputError(f"None of the pictures can be read. {notes[0]}")
    if bits < 16:
        notes.append(f"The 16-bit pictures use only {bits} bits, so they were scaled as such.")
    known = *PICTURE_SUFFIXES, *TABLE_SUFFIXES
    if names := [str(member.path) for member in members if member.path.suffix.lower() not in known]:
        notes.append(f"Left out {counted(len(names), 'file')} of other types: {listing(names, 5)}.")
    features, thumbnails = zip(*measured.values(), strict=True)
    look = pd.DataFrame(features, list(measured), list(FEATURE_NAMES))
    table = _described(given, look).take(np.array(list(measured)))
    return replace(table, thumbnails=thumbnails).telling(*given.notes, *notes)


def _bits_used(pictures: Sequence[Member]) -> int:
    """Cameras store 12 bits in 16-bit files. One depth for all keeps dark pictures darker."""
    brightest = 0
    for picture in pictures:
        if picture.path.suffix.lower() == ".png" and brightest < 2**12:
            with suppress(InputError):
                brightest = max(brightest, deep_brightest(_content(picture)))
    return bits_for(brightest)


def _content(picture: Member) -> bytes:
    limits.check_picture_size(picture.size)
    with damage_of("a picture"):
        return picture.read()


def _described(given: Companions, look: pd.DataFrame) -> Table:
    """Each picture's file, subfolder and row of the table, and any vector in place of its look."""
    shared = commonpath([path.parent for path in given.pictures])
    files = [path.relative_to(shared) for path in given.pictures]
    folders, is_test = _classes_and_split(files)
    own = pd.DataFrame({FILE_COLUMN: map(str, files), _FOLDER: folders}, dtype="str")
    own = own.where(own != "").dropna(axis=1, how="all")
    split = pd.DataFrame({"is_test": is_test} if len(set(is_test)) > 1 else {}, dtype=int)
    table = Table(frame=pd.concat([own, split, given.vectors, look], axis=1)).after(given.captions)
    captions = list(table.frame.columns[: given.captions.frame.shape[1]])
    frame = table.frame[[*own, *captions, *split, *given.vectors, *look]]
    keywords, vector = _keywords_column(frame[captions]), tuple(given.vectors.columns)
    label = _label({n: frame[n] for n in (*own.columns[1:], *captions) if n != keywords})
    roles = dict.fromkeys([*own.columns, *split.columns], Role.shown) | {label or "": Role.label}
    kinds = {FILE_COLUMN: Kind.text, _FOLDER: Kind.category, keywords or "": Kind.text}
    if vector:
        roles |= dict.fromkeys(FEATURE_NAMES, Role.ignored)
        table = replace(table, blocks={OWN_VECTOR: vector})
    return replace(table.declaring(roles, kinds), frame=frame, keywords_column=keywords)


def _classes_and_split(files: Sequence[PurePosixPath]) -> tuple[list[str], list[bool]]:
    """A picture's class is its folder. In train/cat and in cat/test, it is cat."""
    folders = {file.parent.parts for file in files}
    at = next((at for at in (0, 1) if _are_splits({p[at] for p in folders if p[at:]})), None)
    found = {parts: (parts, False) for parts in folders}
    if at is not None:
        # Unpacking a zip for each split gives seg_train/seg_train, which holds no other folder.
        with_others = {p[at] for p in folders if p[at + 1 :] and p[at + 1] != p[at]}
        for parts in folders:
            if parts[at:] and (split := _SPLIT.fullmatch(parts[at])):
                start = at + (1 if parts[at] in with_others else 2)
                found[parts] = parts[:at] + parts[start:], not split["train"]
    own = [found[file.parent.parts] for file in files]
    return ["/".join(parts) for parts, _ in own], [is_test for _, is_test in own]


def _are_splits(names: set[str]) -> bool:
    """A folder of trains beside one of cars is a class, and so are a blood test and a skin test."""
    found = [split for split in map(_SPLIT.fullmatch, names) if split]
    if {bool(split["train"]) for split in found} == {True, False}:
        return 2 * len(found) > len(names)
    return 0 < len(names) == sum(not split[1] for split in found)


def _keywords_column(frame: pd.DataFrame) -> str | None:
    """The column that is named like keywords, or else holds lists, or else is the wordiest."""
    texts = [str(n) for n, cells in frame.items() if cells.dtype == "str" and cells.count()]
    named = list(filter(_KEYWORDS.fullmatch, texts))
    lists = [name for name in texts if frame[name].str.contains(LIST_SEPARATOR, regex=False).any()]
    if likely := [name for name in named if name in lists] or named or lists:
        return likely[0]
    return wordiest({name: frame[name] for name in texts if guess_kind(frame[name]) is Kind.text})


def _label(columns: dict[str, pd.Series]) -> str | None:
    """A column that is named like a class, or else the folder, or else a likely category."""
    words = [n for n, values in columns.items() if isinstance(values.dtype, pd.StringDtype)]
    name, sign = next(iter(label_signs(columns, words).items()), (None, Sign.rival))
    if sign > Sign.kind_name and _FOLDER in columns and columns[_FOLDER].nunique() > 1:
        return _FOLDER
    return None if sign is Sign.rival else name
