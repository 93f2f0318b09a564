"""The largest input that is accepted."""

from sta_explorer.tables.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 25_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 200
# After each category has been spread over several columns.
MAX_ENCODED_CELLS = 250_000_000

# Unpacked. An .h5ad file on the machine itself may be as large, since its matrices stay sparse.
MAX_MATRIX_BYTES = 16_000_000_000

MAX_PICTURES = 20_000
MAX_PICTURE_PIXELS = 64_000_000
MAX_PICTURE_BYTES = 100_000_000
# In a zip or a folder, pictures or not.
MAX_LISTED_FILES = 100_000
# In one upload, where each holds a file open.
MAX_FILES_AT_ONCE = 400

# Deflate reaches about 1,000 to 1 on one repeated byte; a sparse table stays well under half that.
MAX_EXPANSION = 500
_ALWAYS_UNPACKED_BYTES = 50_000_000


def check_file_size(size: int) -> None:
    if size == 0:
        raise InputError("The file is empty.")
    if size > MAX_FILE_BYTES:
        raise InputError(too_large_a_file())


def too_large_a_file() -> str:
    return f"The file is over the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB."


def unpacked_allowance(packed_size: int, most: int | None = None) -> int:
    """How many bytes a compressed file of this size may expand to."""
    return min(most or MAX_FILE_BYTES, max(_ALWAYS_UNPACKED_BYTES, packed_size * MAX_EXPANSION))


def check_expansion(packed_size: int, unpacked_size: int, most: int | None = None) -> None:
    if unpacked_size > (allowance := unpacked_allowance(packed_size, most)):
        raise InputError(
            f"The file expands to more than {allowance / 1e6:,.0f} MB, "
            "the limit for a compressed file of its size."
        )


def check_picture_size(size: int) -> None:
    if size > MAX_PICTURE_BYTES:
        raise InputError(f"The picture is over the limit of {MAX_PICTURE_BYTES / 1e6:,.0f} MB.")


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"There are more than the limit of {most:,} {things}.")


def check_shape(rows: int, columns: int) -> None:
    check_count(rows, MAX_ROWS, "rows")
    check_count(columns, MAX_COLUMNS, "columns")
    check_count(rows * columns, MAX_CELLS, "cells")
