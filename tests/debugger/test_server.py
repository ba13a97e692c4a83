"""The frame server as a program: who may ask, what it serves, and what a faulty driver does to it."""
import contextlib
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.fault_layer import STRIPES, with_fault, write_stripes
from support.frame_server import FrameServer
from support.programs import retrace
from support.project import BLUE, Project, pixels, square_picture, square_trace


def stripes_in(picture):
    return [picture.getpixel((x, 8)) for x in (8, 24, 40)]


def worker_of(server):
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, _, rest = status.read_text().rpartition(")")
            if name.endswith("(retrace-worker") and int(rest.split()[1]) == server.process.pid:
                return int(status.parent.name)
    raise AssertionError("the server has no worker")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_every_request_needs_the_token_and_our_own_host():
    write_stripes()
    with FrameServer("stripes.trace") as server:
        for method, route in [("GET", "/"), ("GET", "/api/renders"), ("POST", "/api/frame"),
                              ("DELETE", "/api/experiments"), ("GET", "/nothing")]:
            for authorization in (None, "Bearer ", f"Bearer {server.token[:-1]}", server.token):
                server.request(method, route, status=401, headers={"Authorization": authorization})
            for headers in ({"Host": f"example.test:{server.port}"}, {"Host": "127.0.0.1"},
                            {"Origin": "http://example.test"}, {"Origin": "null"}):
                server.request(method, route, status=403, headers=headers)
        own = f"localhost:{server.port}"
        server.request("GET", "/api/renders", headers={"Host": own, "Origin": f"http://{own}"})
        page = server.request("GET", "/", headers={"Authorization": None}, token=server.token)
        assert "default-src 'none'" in page.getheader("Content-Security-Policy")
        for route in ("/stripes.trace", "/../stripes.trace", "/api/../stripes.trace"):
            server.request("GET", route, status=404)


def test_it_listens_on_loopback_alone_and_keeps_its_port():
    write_stripes()
    with FrameServer("stripes.trace") as server:
        sockets = [line.split() for name in ("tcp", "tcp6") if (table := Path("/proc/net") / name).exists()
                   for line in table.read_text().splitlines()[1:]]
        listening = [own for _, own, _, state, *_ in sockets if state == "0A" and own.endswith(f":{server.port:04X}")]
        assert listening == [f"0100007F:{server.port:04X}"]
        assert "in use" in retrace("serve", "stripes.trace", "--port", server.port, status=2).stderr


@pytest.mark.parametrize("arguments, cause", [
    (["stripes.trace", "--call", "9999"], "has no call 9999"),
    (["stripes.trace", "--frame", "1"], "has no frame 1"),
    (["stripes.trace", "--frame", "0", "--call", "3"], "not both"),
    (["cases.yaml"], "--case"),
    (["cases.yaml", "--case", "circle"], "circle"),
    (["absent.trace"], "absent.trace"),
])
def test_what_cannot_be_served(arguments, cause):
    write_stripes()
    Project(".").add("square")
    assert cause in retrace("serve", *arguments, status=2).stderr


def test_a_case_brings_its_target_and_its_golden():
    project = Project("project")
    trace = square_trace()
    target = trace.last_call
    trace.clear()
    trace.swap()
    project.add("square", trace, picture=BLUE, target_call=target, crop_x=4)
    with FrameServer(project.manifest, "--case", "square") as server:
        frame = server.get("frame")
        assert (frame["frame"], frame["frames"], frame["case"]["name"]) == (0, 2, "square")
        assert frame["case"]["gate"]["crop"]["x"] == 4
        assert pixels(server.picture("golden")) == pixels(square_picture(BLUE))
        assert pixels(server.image(frame["target_render"])) == pixels(square_picture())
        assert (frame["case"]["call"], frame["case"]["has_golden"]) == (target, True)
        verdict = server.get(f"renders/{frame['target_render']}/verdict")
        assert not verdict["passed"] and verdict["regions"] == [{"x": 16, "y": 16, "width": 32, "height": 32}]


# The first frame has three draws, and opening the second runs its own twice: draw 11 is the first question's second.
@pytest.mark.parametrize("fault, status, cause", [("crash", 502, "SIGSEGV"), ("hang", 504, "time limit")])
def test_the_question_after_a_crash_or_a_hang_starts_the_driver_again(tmp_path, fault, status, cause):
    draws, _ = write_stripes(frames=2)
    faults = with_fault(f"{fault}:11,once:{tmp_path / 'once'}")
    with FrameServer("stripes.trace", "--timeout", 15 if fault == "hang" else 600, *faults) as server:
        refusal = server.get("renders/3/image", status=status)
        assert cause in refusal["error"] and f"call {draws[4]} (glDrawArrays)" in refusal["error"]
        assert stripes_in(server.image(3)) == STRIPES


def test_a_rerun_that_differs_gives_way_to_a_fresh_replay():
    write_stripes(frames=2)
    with FrameServer("stripes.trace", *with_fault("drop:11")) as server:
        assert server.get("frame")["reruns"] == "in place"
        assert stripes_in(server.image(3)) == STRIPES
        assert server.request("GET", "/api/renders/3/image").getheader("X-Retrace-Source") == "fresh"
        assert "another picture of render 3" in server.get("frame")["rerun_note"]


def test_a_newer_question_cancels_those_of_its_topic():
    write_stripes()
    with FrameServer("stripes.trace") as server, ThreadPoolExecutor(4) as pool:
        # While the worker is stopped, one question is in its hands and all others wait.
        worker = worker_of(server)
        os.kill(worker, signal.SIGSTOP)
        asked = [pool.submit(server.request, "GET", "/api/renders/3/image", status=None, topic="picture")
                 for _ in range(4)]
        wait_until(lambda: sum(question.done() for question in asked) >= 2)
        os.kill(worker, signal.SIGCONT)
        statuses = sorted(question.result().status for question in asked)
        assert statuses[0] == 200 and statuses[2:] == [409, 409]
        assert stripes_in(server.image(3, topic="picture")) == STRIPES


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_worker_ends_with_the_server(ending):
    write_stripes()
    with FrameServer("stripes.trace") as server:
        worker = worker_of(server)
        server.process.send_signal(ending)
        wait_until(lambda: not is_running(worker))
