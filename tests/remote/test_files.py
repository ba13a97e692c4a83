"""What travels to a remote, and what it keeps."""
import random
import shutil
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER, STRIPES, replay, stripes_of
from support.system import mesa_version
from support.trace_writer import GL, GlScript

pytestmark = pytest.mark.usefixtures("stripes")
SIZE = 600_000


def large_trace(name, seed=0):
    gl = GlScript()
    gl.buffer(GL.UNIFORM_BUFFER, random.Random(seed).randbytes(SIZE))
    gl.swap()
    return gl.save(name)


def bytes_sent(board, *words):
    Path("sizes").write_text("")
    replay(*words, "--remote", board.through("up", "list", "sizes"))
    return sum(map(int, Path("sizes").read_text().split()))


def test_a_trace_and_a_library_travel_once_and_again_when_changed_or_damaged(board):
    words = [large_trace("large.trace"), "--library", FAULT_LAYER]
    assert bytes_sent(board, *words) > SIZE + FAULT_LAYER.stat().st_size
    assert bytes_sent(board, *words) < SIZE / 10
    [kept] = board.cache.glob("received/*/file/large.trace")
    kept.write_bytes(bytes(kept.stat().st_size))
    assert SIZE < bytes_sent(board, *words) < SIZE * 1.1
    large_trace("large.trace", seed=1)
    assert SIZE < bytes_sent(board, *words) < SIZE * 1.1


def test_the_cache_keeps_its_limit_and_drops_the_oldest(board):
    board.prepare(f"export RETRACE_CACHE_LIMIT={SIZE * 5 // 2}")
    for name in "abac":
        replay(large_trace(f"{name}.trace", name), "--remote", board.remote)
    assert board.files() == ["a.trace", "c.trace"]
    board.prepare("export RETRACE_CACHE_LIMIT=1K")
    replay(large_trace("d.trace"), "--remote", board.remote)
    assert board.files() == []


def test_a_full_disk_is_an_error_that_says_so(board):
    board.prepare("mount -t tmpfs -o size=256K none cache")
    account = replay(large_trace("large.trace"), "--remote", board.remote, status=1)
    assert account["status"] == "error" and "the disk is full" in account["message"]
    assert board.remote in account["message"]


def test_a_disk_that_fails_in_mid_transfer_keeps_no_part(board):
    board.prepare("ulimit -f 200; trap '' XFSZ")
    account = replay(large_trace("large.trace"), "--remote", board.remote, status=1)
    assert account["status"] == "error" and "cannot keep large.trace" in account["message"]
    assert board.files() == []


def test_a_full_disk_under_the_drivers_logs_is_no_pass(board):
    board.prepare("mount -t tmpfs -o size=64K none tmp; cat /dev/zero >tmp/filler 2>/dev/null || true")
    account = replay("stripes.trace", "--remote", board.remote, "--env", "LOG={logs}/log", status=1)
    assert account["status"] == "error" and "is full" in account["message"]


def test_a_full_disk_under_a_mapped_file_is_no_crash_of_the_driver(board):
    """Mesa 22 maps the index of its shader cache, and gets SIGBUS. A later one does without the cache."""
    board.prepare("mkdir -p home; mount -t tmpfs -o size=64K none home; export XDG_CACHE_HOME=$PWD/home\n"
                  "cat /dev/zero >home/filler 2>/dev/null || true")
    account = replay("stripes.trace", "--remote", board.remote, status=None)
    assert account["status"] == "error" and "is full" in account["message"] or mesa_version() >= (23, 0)
    assert account["status"] != "crash"


def test_bytes_that_change_on_the_way_are_not_kept(board):
    Path("stripes.trace").write_bytes(Path("stripes.trace").read_bytes() + b"intact")
    account = replay("stripes.trace", "--remote", board.through("up", "edit", "intact=broken"), status=1)
    assert "was changed or damaged on its way" in account["message"] and board.files() == []


def test_a_library_that_is_there_is_named_by_its_path_there(board):
    Path("libmine.so").write_text("This machine's file of that path is another.")
    here = Path("libmine.so").resolve()
    shutil.copy(FAULT_LAYER, board.folder)
    board.prepare(f"mkdir -p {here.parent}; cp {FAULT_LAYER.name} {here}; cp {FAULT_LAYER.name} /tmp/only-there.so")
    for library in f"remote:{here}", "/tmp/only-there.so":
        account = replay("stripes.trace", "--remote", board.remote, "--library", library, "--env",
                         "RETRACE_FAULT=renderer:There")
        assert account["driver"]["renderer"] == "There" and stripes_of() == STRIPES
    assert board.files() == ["stripes.trace"]
    message = replay("stripes.trace", "--remote", board.remote, "--library", "/tmp/nowhere.so", status=1)["message"]
    assert "/tmp/nowhere.so: there is no such file here, nor on the remote" in message


def test_a_mesa_tree_is_found_and_proved_there(board):
    system = next(Path("/usr/lib").glob("*/libEGL_mesa.so.0")).parent
    options = ["stripes.trace", "--remote", board.remote, "--mesa", "/tmp/mesa"]
    board.prepare(f"mkdir -p /tmp/mesa/lib; mount --bind {system} /tmp/mesa/lib")
    replay(*options)
    board.prepare(f"mkdir -p /tmp/mesa/lib; cp {system}/libEGL_mesa.so.0 /tmp/mesa/lib")
    assert "which is not in /tmp/mesa" in replay(*options, status=1)["message"]


def test_a_library_for_another_processor_is_named_as_that(board):
    data = bytearray(FAULT_LAYER.read_bytes())
    data[18] ^= 1
    Path("libother.so").write_bytes(data)
    message = replay("stripes.trace", "--remote", board.remote, "--library", "libother.so", status=1)["message"]
    assert "is built for another processor" in message


def test_a_fault_of_the_trace_names_our_file(board):
    message = replay("stripes.trace", "--remote", board.remote, "--call", 99999, status=1)["message"]
    assert "stripes.trace" in message and str(board.cache) not in message
