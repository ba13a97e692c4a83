"""A lane's server and its socket. The lane is the test's own, with a socket in the test's folder."""
import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.fault_layer import STRIPES, replay, stripes_of, with_fault, write_stripes
from support.programs import RETRACE, run
from support.waiting import eventually, has_ended

SERVER = """
import socket, sys
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1])
server.listen()
while True:
    server.accept()[0].close()
"""
LANE = ["--manifest", "cases.json", "--lane", "served"]
SOCKET = Path("server.sock")
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


@pytest.fixture(autouse=True)
def short_folder(private_folders, monkeypatch):
    """A socket's path holds about a hundred bytes. Like /tmp, the folder is open to all and sticky."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o1777)
        monkeypatch.chdir(folder)
        write_stripes()
        define_lane()
        yield


def define_lane(server=SERVER, path=SOCKET):
    helper = {"command": ["/usr/bin/python3", "-c", server, str(SOCKET)], "socket": str(path)}
    Path("cases.json").write_text(json.dumps({"version": 1, "lanes": {"served": {"helper": helper}}, "cases": [
        {"name": "stripes", "trace_file": "stripes.trace", "golden": "stripes.png"}]}))


@contextlib.contextmanager
def hanging_replay():
    """Gives retrace, and the ids of its server and its worker, once the driver hangs."""
    Path("log.txt").touch()
    command = [RETRACE, "replay", "stripes.trace", "-o", "out.png", "--log", "log.txt", *LANE, *with_fault("hang:1")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as caller:
        try:
            eventually(lambda: re.search(r"hanging in pid \d+\n", Path("log.txt").read_text()) or caller.poll())
            yield caller, re.findall(r"in pid (\d+)", Path("log.txt").read_text())
        finally:
            caller.kill()


def bound_socket():
    server = socket.socket(socket.AF_UNIX)
    server.bind(str(SOCKET))
    return server


def test_the_server_and_its_socket_go_with_the_run():
    replay("stripes.trace", *LANE, "--log", "log.txt")
    assert stripes_of() == STRIPES
    assert has_ended(re.search(r"runs in pid (\d+)", Path("log.txt").read_text())[1]) and not SOCKET.exists()


def test_nothing_outlives_a_killed_caller():
    with hanging_replay() as (caller, processes):
        assert len(processes) == 2 and SOCKET.exists()
        caller.kill()
        eventually(lambda: all(map(has_ended, processes)))
    replay("stripes.trace", *LANE)
    assert not SOCKET.exists()


def test_a_dead_socket_is_cleared_away():
    bound_socket().close()
    replay("stripes.trace", *LANE)
    assert stripes_of() == STRIPES


def test_a_server_that_is_not_ours_is_neither_used_nor_removed():
    with bound_socket() as foreign:
        foreign.listen()
        foreign.setblocking(False)
        inode = SOCKET.stat().st_ino
        assert "a server that retrace did not start" in replay("stripes.trace", *LANE, status=1)["message"]
        assert SOCKET.stat().st_ino == inode
        with pytest.raises(BlockingIOError):
            foreign.accept()


def test_a_file_in_the_place_of_the_socket_is_kept():
    SOCKET.write_text("notes")
    assert "it is no socket" in replay("stripes.trace", *LANE, status=1)["message"]
    assert SOCKET.read_text() == "notes"


def test_a_server_that_does_not_start_is_quoted():
    define_lane("raise SystemExit('no display here')")
    message = replay("stripes.trace", *LANE, status=1)["message"]
    assert "exited with status 1 before it listened" in message and "no display here" in message


def test_a_socket_path_that_is_too_long():
    define_lane(path="s" * 110)
    assert "must be shorter than 108 bytes" in replay("stripes.trace", *LANE, status=1)["message"]


def test_a_second_user():
    for program in (RETRACE, RETRACE.with_name("retrace-worker")):
        shutil.copy(program, ".")
    for file in Path().iterdir():
        file.chmod(0o755)
    try:
        subprocess.run(["./retrace", "--version"], check=True, capture_output=True, **NOBODY)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"cannot run retrace as a second user: {error}")

    def as_nobody(status):
        return run("./retrace", "replay", "stripes.trace", "--full-replay", "-o", "theirs.png", *LANE, status=status,
                   env={"TMPDIR": Path.cwd(), "MESA_SHADER_CACHE_DISABLE": "true"}, **NOBODY).output

    with hanging_replay() as (_, processes):
        pass
    eventually(lambda: all(map(has_ended, processes)))
    as_nobody(0)
    assert stripes_of("theirs.png") == STRIPES

    bound_socket().close()
    SOCKET.chmod(0o777)
    assert "the socket is another user's" in as_nobody(1)
