"""Whether a model can read a text, judged by what its tokenizer makes of the words."""

import unicodedata
from typing import Any

import regex

# An English model loses over half of Chinese and all of Thai. A model loses none of its own.
MOST_LOST = 0.25
# It spells Russian, Greek or Arabic out, at over 0.9. A language that it knows takes under 0.5.
MOST_TOKENS_A_LETTER = 0.75

_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")


def is_legible(tokenizer: Any, text: str) -> bool:
    """Not if its words become the unknown token, or fall apart into single letters or bytes."""
    found = _WORD.findall(unicodedata.normalize("NFKC", text))
    words = " ".join(found) or text
    ids = tokenizer.encode(words, add_special_tokens=False, truncation=None).ids
    letters, kept = _letters(words), _letters(tokenizer.decode(ids, skip_special_tokens=True))
    is_spelt_out = bool(found) and len(ids) > max(2, MOST_TOKENS_A_LETTER * letters)
    return kept >= (1 - MOST_LOST) * letters and not is_spelt_out


def _letters(words: str) -> int:
    """A character that writes a whole syllable counts as two."""
    words = unicodedata.normalize("NFKC", words)
    return len("".join(words.split())) + len(_SYLLABLE.findall(words))
