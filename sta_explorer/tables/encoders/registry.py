"""Every encoder. A new kind is a subclass of `ColumnEncoding`, and a line here."""

from sta_explorer.tables.encoders.base import ColumnEncoding
from sta_explorer.tables.encoders.categories import CategoryEncoding
from sta_explorer.tables.encoders.meaning.encoding import MeaningEncoding
from sta_explorer.tables.encoders.numbers import NumberEncoding
from sta_explorer.tables.encoders.text_encoding import TextEncoding
from sta_explorer.tables.schema import Kind

ENCODERS: tuple[type[ColumnEncoding], ...] = (
    NumberEncoding,
    CategoryEncoding,
    TextEncoding,
    MeaningEncoding,
)
TEXT_WAYS = tuple(encoder.way for encoder in ENCODERS if Kind.text in encoder.reads)


def encoder_for(kind: Kind, text_way: str) -> type[ColumnEncoding]:
    return next(e for e in ENCODERS if kind in e.reads and e.way in ("", text_way))
