"""The trace reader, seen through trace_dump."""
import gzip
import random
import re
import shutil
import struct
from pathlib import Path

import pytest

from support.programs import BUILD, CORPUS, capped, needs_corpus, run
from support.trace_writer import (CONTAINERS, NOTHING, Bitmask, Double, Enum, Pointer, Raw, Repr, Struct, TraceWriter,
                                  Wide, compress, varint)

FLAGS = (("NONE", 0), ("A", 1), ("B", 2))
VALUES = [
    (None, "NULL"), (True, "true"), (False, "false"), (-5, "-5"), (2**64 - 1, "18446744073709551615"),
    (-2**63, "-9223372036854775808"), (0.1, "0.1"), (Double(0.1), "0.1"), (Double(1e300), "1e+300"),
    ('a "b"\n\x1b', r'"a \"b\"\n\x1b"'), ("x" * 201, f'"{"x" * 200}"...'), (b"", "blob(0)"), (b"12345", "blob(5)"),
    (Enum("MINUS", -1), "MINUS"), (Bitmask(7, FLAGS), "A | B | 0x4"), (Bitmask(0, FLAGS), "NONE"), ([], "{}"),
    ([1, [2.5, "x"]], '{1, {2.5, "x"}}'), ([0] * 20, "{" + "0, " * 16 + "... 4 more}"),
    (Struct("point", {"x": 1, "y": b"ab"}), "{1, blob(2)}"), (Pointer(0xabc), "0xabc"), (Repr("seven", 7), "7"),
    (Repr(b"human", b"cpu"), "blob(3)"), (Wide("a\u00e9\u20ac\U0001f600"), '"a\u00e9\u20ac\U0001f600"'),
    (Wide([0xd83d, 0xde00, 0xd800, 65, 0xd800]), '"\U0001f600\ufffdA\ufffd"'),
]


def dump(path, *flags, **options):
    return run(BUILD / "bin/trace_dump", *flags, path, **options).output.splitlines()


def refusal(content):
    Path("bad.trace").write_bytes(content)
    message = dump("bad.trace", "--count", status=1, preexec_fn=capped())[-1]
    assert message.startswith("bad.trace: ")
    return message


def numbered(count):
    trace = TraceWriter()
    for number in range(count):
        trace.call("f", {"n": number, "noise": random.Random(number).randbytes(40)})
    return trace


@pytest.mark.parametrize("version", range(1, 7))
@pytest.mark.parametrize("chunk_size", [1, 13, 1 << 20])
def test_every_kind_of_value_in_every_version(version, chunk_size):
    trace = TraceWriter(version)
    for value, _ in VALUES * 2:  # The second time, signatures are known.
        trace.call("f", {"value": value}, thread=3, backtrace=[("lib", "main", "main.c", 7, 300)])
    assert dump(trace.save("a.trace", chunk_size=chunk_size)) == [
        *(f"{number} @3 f({text})" for number, (_, text) in enumerate(VALUES * 2)),
        f"// version {version}, {2 * len(VALUES)} calls"]


def test_calls_read_alike_whether_or_not_they_lie_within_a_chunk():
    """The decoder has a shortcut for those that do."""
    chance, trace = random.Random(1), TraceWriter()
    values = [value for value, _ in VALUES] + [NOTHING, Enum("ONE", 1), [0.5, Enum("ONE", 1), b"ab"], [7] * 200]
    for number in range(2000):
        arguments = {name: chance.choice(values) for name in "abc"[:number % 4]}
        outputs = {chance.randrange(4): chance.choice(values)} if number % 3 == 0 else {}
        trace.call("f", arguments, chance.choice(values), outputs, thread=number % 200, fake=number % 5 == 0)
    expected = dump(trace.save("a.trace", chunk_size=50))
    assert len(expected) == 2001
    for chunk_size in (100, 999, 1 << 20):
        assert dump(trace.save("a.trace", chunk_size=chunk_size)) == expected


def test_a_damaged_chunk_of_a_large_trace_is_reported_after_the_calls_before_it():
    sound = compress(bytes(numbered(9000).data), chunk_size=20_000)
    Path("a.trace").write_bytes(sound + b"\x04\0\0\0\x09\xff\xff\xff" + sound[2:])
    output = run(BUILD / "bin/trace_dump", "a.trace", status=1)
    assert len(output.stdout.splitlines()) == 9000 and f"chunk at byte {len(sound)} does not" in output.stderr


def test_properties_results_outputs_and_fake_calls():
    trace = TraceWriter(properties={"process.name": "game"})
    trace.call("f", {"in": 1, "both": 2, "out": NOTHING, "never": NOTHING}, result=9, outputs={1: 3, 2: [4]}, fake=True)
    trace.call("g", {}, outputs={2: 5})
    assert dump(trace.save("a.trace")) == ["0 @0 f(1, 3, {4}, NULL) = 9 // fake", "1 @0 g(NULL, NULL, 5)",
                                           "// process.name = game", "// version 6, 2 calls"]


def test_calls_come_as_they_return_and_those_that_never_do_come_last():
    trace = TraceWriter()
    calls = [trace.enter("f", {"name": f"call {thread}"}, thread=thread) for thread in range(4)]
    trace.leave(calls[2])
    trace.leave(calls[0])
    assert dump(trace.save("a.trace", chunk_size=5)) == [
        *(f'{number} @{number} f("call {number}")' for number in (2, 0, 1, 3)), "// version 6, 4 calls, cut"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_large_trace_in_each_container(container):
    trace = TraceWriter()
    for number in range(50):
        trace.call("f", {"n": number, "data": random.Random(number).randbytes(70_000)})
    assert dump(trace.save("a.trace", container)) == [
        *(f"{number} @0 f({number}, blob(70000))" for number in range(50)), "// version 6, 50 calls"]


def test_gzip_members_in_a_row():
    data = bytes(numbered(10).data)
    Path("a.trace").write_bytes(gzip.compress(data[:99]) + gzip.compress(data[99:]))
    assert dump("a.trace", "--count") == ["// version 6, 10 calls"]


@pytest.mark.parametrize("container", ["snappy", "gzip", "brotli", "zstd-seekable"])
def test_a_cut_file_yields_what_is_whole(container):
    path = numbered(3000).save("a.trace", container, chunk_size=20_000)
    whole = dump(path)
    path.write_bytes(path.read_bytes()[:path.stat().st_size // 2])
    *calls, summary = dump(path)
    assert summary.endswith(", cut") and 1000 < len(calls) < 1600 and calls == whole[:len(calls)]


def test_a_stream_may_stop_at_any_byte():
    trace = numbered(2)
    whole = dump(trace.save("a.trace"))
    for size in range(3, len(trace.data)):
        Path("a.trace").write_bytes(compress(bytes(trace.data[:size])))
        calls = dump("a.trace")[:-1]
        assert calls == whole[:len(calls)]


def test_a_snappy_chunk_may_be_cut_at_any_byte():
    trace = TraceWriter()
    for number in range(6):
        trace.call("f", {"text": f"{'again ' * number}{number}"})
    whole, content = dump(trace.save("a.trace")), Path("a.trace").read_bytes()
    for size in range(16, len(content)):
        Path("a.trace").write_bytes(content[:size])
        *calls, summary = dump("a.trace")
        assert calls == whole[:len(calls)] and summary.endswith(", cut")


def test_a_chunk_that_is_cut_and_overruns_its_size():
    """Found by the fuzzer: Snappy reports more bytes than the chunk has room for."""
    block = b"\x64\xf0\x63" + bytes(110)
    assert "does not decompress" in refusal(b"at" + struct.pack("<I", 999) + block)


def test_memory_does_not_grow_with_the_trace():
    trace = TraceWriter()
    trace.call("f", {"data": b""})
    blob = b"\0\0\0\x01\0\x08" + varint(1 << 20) + bytes(1 << 20)
    block = compress(blob)[2:]
    with open("long.trace", "wb") as file:
        file.write(compress(bytes(trace.data)))
        for number in range(1, 400):
            file.write(block + compress(b"\0\x01" + varint(number) + b"\0")[2:])
    assert dump("long.trace", "--count", preexec_fn=capped()) == ["// version 6, 400 calls"]


@pytest.mark.parametrize("content, cause", [
    (b"", "the trace is empty"),
    (b"a", "not an apitrace file"),
    (b"at", "not an apitrace file"),
    (b"\x89PNG\r\n\x1a\n" + bytes(99), "not an apitrace file"),
    (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    (compress(b"\x07\x07\0"), "claims version 7"),
    (compress(b"\0"), "claims version 0"),
    (b"at" + struct.pack("<I", 2**32 - 1), "claims 4294967295 bytes, and the limit is"),
    (b"at\x05\0\0\0" + varint(2**31), "claims 2147483648 bytes, and the limit is"),
    (b"at\x04\0\0\0\x09\xff\xff\xff", "Snappy chunk at byte 2 does not decompress"),
    (b"\x1f\x8b" + b"\xff" * 30, "gzip stream"),
    (b"\x28\xb5\x2f\xfd" + b"\xff" * 30, "zstd stream"),
    (compress(b"\x05\x09"), "unknown event 9"),
    (compress(b"\x05\x01\x07\0"), "unknown return from call 7"),
    (compress(b"\x05\0\0" + varint(2**40)), "a signature's id is 1099511627776"),
    (compress(b"\x05\0\0\0" + varint(2**40)), "a name's size is"),
    (compress(b"\x05\0\0\0\x01f" + varint(65)), "the number of parameters is 65"),
    (compress(b"\x05\0\0\0\x01f\0\x01\x40"), "call 0 (f): an argument's index is 64"),
    (compress(b"\x05\0\0\0\x01f\0\x09"), "call 0 (f): the trace is damaged: unknown detail of a call 9"),
    (compress(b"\x05\0\0\0\x01f\0\x04\x01\0\x09"), "unknown detail of a backtrace 9"),
    (compress(b"\x05\0\0\0\x01f\0\0" + b"\0\0\0\0" * 1024), "calls that have not returned is 1025"),
], ids=lambda each: each if isinstance(each, str) else "")
def test_bad_files_are_refused(content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize("value, cause", [
    (b"\x10", "unknown type of value 16"),
    (b"\x08" + varint(2**40), "a blob's size is 1099511627776, and the limit is 2147483648"),
    (b"\x07" + varint(2**40), "a string's size is"),
    (b"\x0f" + varint(2**40), "a wide string's length is"),
    (b"\x0b" + varint(2**24 + 1), "an array's length is 16777217"),
    (b"\x0b\x01" * 100_000, "the nesting of values is 33"),
    (b"\x0e" * 100_000, "the nesting of values is 33"),
    (b"\x09\0" + varint(2**40), "the number of names is"),
    (b"\x09\0\0\x07", "unknown type of integer 7"),
    (b"\x0c\0\0" + varint(2**40), "the number of members is"),
    (b"\x0b\x03" + b"".join(b"\x0a" + bytes([each]) + varint(2**20) + bytes(2**21 + 1) for each in range(3)),
     "the size of all names is"),
    (b"\x0b" + varint(2**16) + b"".join(b"\x0c" + varint(each) + b"\0\0" for each in range(2**16)),
     "the number of structures is 65536"),
], ids=lambda each: each if isinstance(each, str) else "")
def test_bad_values_are_refused_with_their_call(value, cause):
    trace = TraceWriter()
    trace.call("glFine")
    trace.call("glBad", {"value": Raw(value)})
    message = refusal(compress(bytes(trace.data)))
    assert "call 1 (glBad)" in message and cause in message


def test_calls_that_have_not_returned_share_one_limit():
    trace = TraceWriter()
    trace.call("f", {"value": Raw((b"\x0b" + varint(2**24)) * 13)})
    message = dump(trace.save("a.trace"), status=1, preexec_fn=capped(3072 + 256))[-1]
    assert "the size of the calls that have not returned" in message


@needs_corpus
@pytest.mark.skipif(not shutil.which("apitrace"), reason="apitrace is not installed")
@pytest.mark.parametrize("name", ["apitrace-tests_zlib-no-eof", "apitrace-tests_glthreads", "apitrace-tests_glxsimple",
                                  "piglit_multithread-buffer", "stonetowerengine_main-759bcd8", "mesa_glxgears",
                                  "../damaged/incomplete-call"])
def test_real_traces_read_as_in_apitrace(name):
    path = CORPUS / "traces" / f"{name}.trace"
    theirs = run("apitrace", "dump", "--verbose", "--multiline=no", "--arg-names=no", "--color=never", path).stdout
    ours = [re.sub(r" @\d+", "", line, count=1) for line in dump(path) if not line.startswith("//")]
    theirs = re.findall(r"^\d+ \w+\(.*", theirs, re.MULTILINE)
    assert [line.split("(")[0] for line in ours] == [line.split("(")[0] for line in theirs]
    plain = [(mine, other) for mine, other in zip(ours, theirs) if not re.search(r'[{&"./]', mine + other)]
    assert plain and all(mine == other.removesuffix(" = NULL") for mine, other in plain)
