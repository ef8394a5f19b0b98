"""Bytes for Arrow's readers."""

import pyarrow as pa


def arrow_reader(content: bytes | pa.Buffer) -> pa.BufferReader:
    """A reader over a copy that Arrow owns.

    Arrow reads ahead in threads of its own. If one of them lets go of Python's memory while Python is exiting,
    the process aborts.
    """
    copy = pa.allocate_buffer(len(content))
    pa.FixedSizeBufferWriter(copy).write(content)
    return pa.BufferReader(copy)
