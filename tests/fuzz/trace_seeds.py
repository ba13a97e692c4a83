"""Writes first inputs for trace_fuzzer into the folder that is named: every version, container and kind of value."""
import sys
from pathlib import Path

from support.trace_writer import (CONTAINERS, NOTHING, Bitmask, Double, Enum, Pointer, Repr, Struct, TraceWriter, Wide,
                                  compress)

VALUES = [None, True, -5, 300, 1.5, Double(0.1), "text", b"blob" * 9, Enum("ONE", 1), Bitmask(3, (("A", 1),)),
          [1, [b"x", "y"]], Struct("pair", {"a": 1, "b": b"b"}), Pointer(64), Repr("one", b"1"), Wide("wide \u20ac")]

for version in range(1, 7):
    trace = TraceWriter(version, {"process.name": "seed"})
    waiting = trace.enter("wait", {"data": b"held", "out": NOTHING}, thread=1, backtrace=[("lib", "f", "f.c", 1, 2)])
    for value in VALUES:
        trace.call("take", {"value": value}, result=value, fake=True)
    trace.leave(waiting, outputs={1: [1, 2]})
    for chunk_size in (7, 255):
        Path(sys.argv[1], f"version-{version}-{chunk_size}").write_bytes(bytes([chunk_size]) + trace.data)
for container in CONTAINERS:
    Path(sys.argv[1], container).write_bytes(b"\0" + compress(bytes(trace.data), container, 100))
