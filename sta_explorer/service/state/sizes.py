"""Sizes in bytes, as people write them."""

from pydantic import ByteSize, TypeAdapter


def as_size(size: float) -> str:
    return ByteSize(size).human_readable(decimal=True, separator=" ")


def read_size(text: str) -> int:
    """Such as 20GB or 512 MiB. Raises `ValueError` for anything else."""
    return int(TypeAdapter(ByteSize).validate_python(text))
