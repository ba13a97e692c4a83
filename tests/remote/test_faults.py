"""A driver's faults keep their names on a remote, and the connection's get names of their own."""
import json
import re
import socket
import subprocess
from pathlib import Path

import pytest

from support.fault_layer import replay, with_fault
from support.programs import RETRACE, retrace
from support.project import Project
from support.waiting import eventually, has_ended

pytestmark = pytest.mark.usefixtures("stripes")
IMPATIENT = {"RETRACE_REMOTE_TIMEOUT": 3}


def error_of(remote, *options, **how):
    account = replay("stripes.trace", "--remote", remote, *options, status=1, **how)
    assert account["status"] == "error" and remote in account["message"] and not Path("out.png").exists()
    assert "crash" not in account["message"]
    return account["message"]


@pytest.mark.parametrize("restart", [[], ["--env", "LD_LIBRARY_PATH=/none"]])
def test_a_crash_gives_the_signal_and_the_call(board, stripes, restart):
    account = replay("stripes.trace", "--remote", board.remote, *with_fault("crash:2"), *restart, status=1)
    assert account["status"] == "crash"
    assert f"call {stripes[1]} (glDrawArrays)" in account["message"] and "SIGSEGV" in account["message"]
    account = replay("stripes.trace", "--remote", board.remote, *with_fault("crash_in:glReadPixels"), *restart,
                     status=1)
    assert "crashed in glReadPixels, a call of retrace's own" in account["message"]


def test_a_hang_gives_the_call_and_is_not_taken_for_a_dead_line(board, stripes):
    account = replay("stripes.trace", "--remote", board.remote, *with_fault("hang:3"), "--timeout", 5, status=1,
                     env=IMPATIENT)
    assert account["status"] == "timeout" and f"call {stripes[2]} (glDrawArrays)" in account["message"]


def test_a_dead_line_is_not_taken_for_a_hang(board):
    message = error_of(board.through("down", "stall", 4), "--timeout", 1, env=IMPATIENT)
    assert "connection to retrace-worker was lost" in message and "nothing came for 3 s" in message
    eventually(lambda: all(map(has_ended, board.workers())))


def test_a_command_that_waits_for_a_password():
    assert "must not ask for a password" in error_of("sleep 600", env={"RETRACE_REMOTE_TIMEOUT": 1})
    assert "RETRACE_REMOTE_TIMEOUT is 'soon'" in replay("stripes.trace", "--remote", "true", status=1,
                                                        env={"RETRACE_REMOTE_TIMEOUT": "soon"})["message"]


def test_a_missing_worker(board):
    message = error_of(f"{board.ssh} /opt/none/retrace-worker")
    assert "no retrace-worker answered" in message and "status 127" in message and "/opt/none/retrace-worker" in message
    assert "no such program" in error_of("no-such-ssh board retrace-worker")


def test_a_board_that_is_off(board):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "Connection refused" in error_of(board.remote.replace("ssh ", f"ssh -p {unheard.getsockname()[1]} ", 1))


def test_a_worker_of_another_version(board):
    assert "of another version" in error_of(board.through("down", "edit", "protocol 0=protocol 9"))


@pytest.mark.parametrize("banner", ["Welcome to Armbian 24.2 with Linux 6.6", "Hi"])
def test_a_login_banner(board, banner):
    board.prepare(f"echo {banner}")
    message = error_of(board.remote)
    assert f"began with '{banner}" in message and "login banner" in message
    board.prepare(f"echo {banner} >&2")
    replay("stripes.trace", "--remote", board.remote)


@pytest.mark.parametrize("action", ["cut", "cut-inside"])
@pytest.mark.parametrize("direction", ["up", "down"])
def test_a_connection_that_is_cut_at_any_packet(new_board, direction, action):
    replay("stripes.trace", "--remote", new_board().through(direction, "list", "sizes"), output="whole.png")
    packets = len(Path("sizes").read_text().split())
    assert packets >= 5
    for packet in range(packets):
        board = new_board()
        account = replay("stripes.trace", "--remote", board.through(direction, action, packet), status=None)
        if account["status"] == "done":  # Progress and logs come in varying numbers.
            assert direction == "down" and packet >= 8
            break
        assert account["status"] == "error", account
        assert re.search("connection to retrace-worker was lost|no retrace-worker answered", account["message"])
        eventually(lambda: all(map(has_ended, board.workers())))
        assert all(file.read_bytes() == Path("stripes.trace").read_bytes() for file in board.cache.glob("*/*/file/*"))


def test_a_lost_connection_is_never_excused(board):
    project = Project(".")
    project.add("square", expected_failure="it crashes or hangs")
    project.run("--remote", board.through("down", "cut", 5), status=1)
    assert project.result("square")["status"] == "error"


def hanging_replay(board, *options):
    """Gives retrace, and the ids of the driver's process and of any helper, once the driver hangs."""
    log = Path("log.txt")
    log.touch()
    caller = subprocess.Popen([RETRACE, "replay", "stripes.trace", "-o", "out.png", "--json", "--log", log, "--remote",
                               board.remote, *with_fault("hang:1"), *options], stdout=subprocess.PIPE)
    eventually(lambda: re.search(r"hanging in pid \d+\n", log.read_text()) or caller.poll())
    return caller, re.findall(r"in pid (\d+)", log.read_text())


def test_nothing_on_the_board_outlives_a_killed_caller(board):
    caller, processes = hanging_replay(board, "--lane", "spawn")
    with caller:
        caller.kill()
    assert len(processes) == 2
    eventually(lambda: all(map(has_ended, processes + board.workers())))
    assert not list(board.tmp.iterdir())


def test_a_worker_that_waits_for_a_lock_ends_with_its_caller_too(board):
    helper = {"command": ["true"], "socket": str(board.folder / "sockets/s")}
    Project(".", lanes={"served": {"helper": helper}}).add("square")
    board.prepare("mkdir -p sockets; exec 9<sockets; flock 9")
    with subprocess.Popen([RETRACE, "replay", "stripes.trace", "-o", "out.png", "--manifest",
                          "cases.yaml", "--lane", "served", "--remote", board.remote]) as caller:
        [worker] = eventually(board.workers)
        eventually(lambda: re.search(rf"-> FLOCK .* {worker} ", Path("/proc/locks").read_text()))
        caller.kill()
    eventually(lambda: has_ended(worker))


def test_a_worker_that_is_killed_is_a_lost_connection_and_takes_its_driver_along(board):
    caller, processes = hanging_replay(board)
    with caller:
        subprocess.run(["sh", "-c", f"kill -KILL {board.workers()[0]}"], check=True)
        account = json.load(caller.stdout)
    assert account["status"] == "error" and "connection to retrace-worker was lost" in account["message"]
    eventually(lambda: all(map(has_ended, processes)))


def test_pictures_that_were_not_asked_for(board):
    assert "more pictures than were asked for" in error_of(board.through("down", "repeat", 48 * 32 * 3))


def test_no_path_comes_from_a_reply(board, stripes):
    Path("deep/dump").mkdir(parents=True)
    assert "no plain word" in error_of(board.through("down", "edit", "color0=/../.."),
                                       "--dump-attachments", f"{stripes[0]}:deep/dump")
    done = retrace("bisect", "stripes.trace", "--bad-remote", board.through("down", "edit", "fragment=../../up"),
                   "--bad-library", with_fault("")[1], "--bad-env", "RETRACE_FAULT=drop:1", "-o", "deep/dump",
                   status=None)
    assert done.returncode != 0 and "no plain word" in done.output
    assert not list(Path().rglob("*.glsl")) and not list(Path("deep").rglob("*.png"))
