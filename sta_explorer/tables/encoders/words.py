"""Cutting text of any script into terms."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import pandas as pd
import regex

from sta_explorer.tables.cells import as_text

LIST_SEPARATOR = "|"
LONGEST_TERM = 40

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
_KATAKANA = r"[\p{Katakana}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KATAKANA}]"
# Katakana spells one borrowed word at a time, so a run of it needs no cutting.
_RUN = regex.compile(
    rf"({_UNSPACED}+)|{_KATAKANA}+|{_LETTER}(?:{_LETTER}|\p{{M}}|['\u200c\u200d](?={_LETTER}))*"
    r"|\p{Extended_Pictographic}",
    regex.V1,
)
_CHARACTER = regex.compile(r"\X")
# Marks that one writer adds and another leaves out: Arabic and Hebrew vowels, the Arabic
# stretching stroke, the soft hyphen, and the dot that folding leaves on the Turkish İ.
_OPTIONAL = regex.compile(
    r"[[\u0591-\u05c7]&&\p{Mn}]|[\u064b-\u0652\u0670\u0640\u00ad]|(?<=i)\u0307", regex.V1
)
_HAN = regex.compile(r"\p{Han}")
# These are in a good share of English sentences, which is just what TF-IDF ranks highest.
_FUNCTION_WORDS = frozenset(
    regex.split(
        " ",
        "a about an and are as at be been but by for from had has have he her his i if in into is "
        "it it's its me my of on or our she so than that the their them then there these they "
        "this to was we were what when which who will with would you your",
    )
)


def plain(text: str) -> str:
    """One spelling for case, composed accents, optional marks, widths and apostrophes."""
    return _OPTIONAL.sub("", unicodedata.normalize("NFKC", text).casefold()).replace("’", "'")


def terms_of(text: str) -> list[str]:
    """The words in order, with repeats. A script without spaces gives pairs of characters."""
    terms: list[str] = []
    for run in _RUN.finditer(plain(text)):
        terms.extend(_pieces(run[1]) if run[1] else [run[0]])
    return [term for term in terms if term not in _FUNCTION_WORDS and len(term) <= LONGEST_TERM]


def texts_of(values: pd.Series) -> list[str]:
    """Each cell as text, and "" for an empty one."""
    return as_text(values).fillna("").tolist()


def keywords_of(values: pd.Series) -> list[list[str]]:
    """Each row's keywords, to show: whole phrases if the column holds lists, else its terms."""
    texts = texts_of(values)
    if not any(LIST_SEPARATOR in text for text in texts):
        return [list(dict.fromkeys(terms_of(text))) for text in texts]
    lists = (map(str.strip, plain(text).split(LIST_SEPARATOR)) for text in texts)
    return [list(dict.fromkeys(filter(None, phrases))) for phrases in lists]


def _pieces(run: str) -> Iterator[str]:
    characters = _CHARACTER.findall(run)
    # A Chinese character is often a word by itself; a Thai letter or a kana is not.
    yield from (c for c in characters if len(characters) == 1 or _HAN.match(c))
    yield from map("".join, pairwise(characters))


def wordiest(texts: dict[str, pd.Series]) -> str | None:
    """The column whose rows share the most words. Ids and most names share too few to count."""
    shared = {}
    for name, values in texts.items():
        some = texts_of(values.dropna().iloc[:: values.count() // 200 + 1])
        holders = Counter(t for text in some for t in set(terms_of(text)) if not t.isdigit())
        shared[name] = sum(n for n in holders.values() if 1 < n < len(some)) / max(len(some), 1)
    return max((name for name in shared if shared[name] >= 1), key=shared.__getitem__, default=None)
