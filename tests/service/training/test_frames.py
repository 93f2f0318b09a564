import struct

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from sta_explorer.service.training.frames import pack, unpack

DTYPES = st.sampled_from(["uint8", "int16", "uint16", "uint32", "float32"])
VALUES = st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
HEADERS = st.dictionaries(st.text().map("fact {}".format), VALUES | st.lists(VALUES), max_size=3)
ARRAYS = st.dictionaries(
    st.text().map("array {}".format),
    arrays(DTYPES, array_shapes(max_dims=2, min_side=0)).flatmap(
        lambda array: st.sampled_from([array, array.T, array[::2]])
    ),
    max_size=3,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(HEADERS, ARRAYS), max_size=3))
def test_a_stream_reads_back_whole_and_stays_aligned(messages):
    packed = [pack(header, **parts) for header, parts in messages]
    for (header, parts), read in zip(messages, unpack(b"".join(packed)), strict=True):
        for name, array in parts.items():
            np.testing.assert_array_equal(read.pop(name), array.ravel(), strict=True)
        assert read == header
    # A browser can view an array in place only at a multiple of four bytes.
    assert all(len(one) % 4 == struct.unpack_from("<I", one)[0] % 4 == 0 for one in packed)
