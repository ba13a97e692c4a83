"""retrace-worker as the host sees it: a program on a byte stream, and the process that it gives the driver."""
import os
import random
import signal
import subprocess
from pathlib import Path

import pytest

from support.fault_layer import STRIPES, replay, stripes_of, with_fault, write_stripes
from support.frame_server import FrameServer
from support.programs import BUILD
from support.trace_writer import GL, GlScript, TraceWriter
from support.waiting import eventually, has_ended

WORKER = BUILD / "bin" / "retrace-worker"


def talk(said):
    return subprocess.run([WORKER], input=said, capture_output=True, timeout=60)


def test_it_greets_over_pipes_and_ends_with_its_host():
    greeting = talk(b"").stdout
    assert greeting.startswith(b"retrace protocol ") and talk(greeting).returncode == 0


def test_it_refuses_a_host_of_another_version():
    done = talk(b"retrace protocol 9999\n")
    assert done.returncode == 2 and b"began with 'retrace protocol 9999'" in done.stderr


def test_it_refuses_a_packet_of_impossible_size():
    done = talk(talk(b"").stdout + b"\xff" * 24)
    assert done.returncode == 2 and b"damaged message" in done.stderr


@pytest.mark.parametrize("script, cause", [("echo Welcome to this machine; cat >/dev/null", "began with 'Welcome"),
                                           ("echo no such library >&2; exit 127", "status 127\n  no such library")])
def test_a_worker_that_does_not_answer_is_an_error_and_no_crash_of_the_driver(script, cause):
    Path("retrace").write_bytes((BUILD / "bin" / "retrace").read_bytes())
    Path("retrace-worker").write_text(f"#!/bin/sh\n{script}\n")
    for program in ("retrace", "retrace-worker"):
        Path(program).chmod(0o755)
    write_stripes()
    done = subprocess.run(["./retrace", "replay", "stripes.trace", "-o", "out.png"], capture_output=True, text=True)
    assert done.returncode == 1 and cause in done.stderr and "crashed" not in done.stderr


def test_the_driver_never_sees_the_download_token():
    write_stripes()
    replay("stripes.trace", *with_fault("show:RETRACE_DOWNLOAD_TOKEN"), "--log", "log.txt",
           env={"RETRACE_DOWNLOAD_TOKEN": "secret"})
    assert "RETRACE_DOWNLOAD_TOKEN is not set" in Path("log.txt").read_text()


@pytest.mark.parametrize("program, options, compiles", [
    ("/usr/games/other", [], False), ("/opt/heaven/bin/heaven_x64", [], True), ("C:\\heaven\\heaven_x64", [], True),
    ("/opt/heaven/bin/heaven_x64", ["--env", "MESA_PROCESS_NAME=other"], False)])
def test_the_recorded_programs_name_switches_on_mesas_workarounds(program, options, compiles, monkeypatch):
    start = TraceWriter.__init__
    monkeypatch.setattr(TraceWriter, "__init__", lambda self, version: start(self, version, {"process.name": program}))
    gl = GlScript(api="compat")
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")  # Mesa takes a source that it has seen for sound.
    # Mesa lets Unigine Heaven name an extension in the middle of a shader.
    gl.shader(GL.FRAGMENT_SHADER,
              "#version 130\nout vec4 c;\n#extension GL_ARB_texture_rectangle : enable\nvoid main() {}")
    gl.swap()
    assert (replay(gl.save("heaven.trace"), *options)["messages"] == []) == compiles


def test_a_function_that_is_newer_than_gl_xml_is_named_as_that():
    gl = GlScript()
    number = gl.call("glDrawTomorrowEXT", {"count": 1})
    gl.swap()
    message = replay(gl.save("new.trace"), status=1)["message"]
    assert f"call {number} (glDrawTomorrowEXT)" in message and "newer than the gl.xml" in message


def long_stripes():
    """Ten frames, each with enough bytes that a cut falls between two of them."""
    gl = GlScript(48, 32)
    swaps = []
    for frame in range(10):
        gl.buffer(GL.UNIFORM_BUFFER, random.Random(frame).randbytes(3000))
        gl.clear(*(value / 255 for value in STRIPES[frame % 3]))
        swaps.append(gl.swap())
    return gl, swaps[0]


@pytest.mark.parametrize("container", ["snappy", "gzip"])
def test_a_file_that_is_cut_in_half_has_no_last_frame(container):
    gl, first_swap = long_stripes()
    whole = Path(gl.save("cut.trace", container, chunk_size=2000)).read_bytes()
    Path("cut.trace").write_bytes(whole[:len(whole) // 2])
    assert "is cut short" in replay("cut.trace", status=1)["message"]
    replay("cut.trace", "--call", first_swap)
    assert stripes_of() == [STRIPES[0]] * 3


def test_a_recording_that_was_killed_in_mid_call_has_one():
    gl, _ = long_stripes()
    gl.buffer(GL.UNIFORM_BUFFER, bytes(3000))
    gl.data = gl.data[:-1000]
    replay(gl.save("killed.trace", chunk_size=2000))
    assert stripes_of() == [STRIPES[0]] * 3


def children_of(process):
    return [int(word) for listing in Path(f"/proc/{process}/task").glob("*/children")
            for word in listing.read_text().split()]


def test_a_crash_outside_the_driver_is_not_blamed_on_it():
    """Between two questions, the frame server's process waits in retrace's own code."""
    write_stripes()
    with FrameServer("stripes.trace", "--full-replay") as server:
        server.get("frame")
        [replaying] = [child for worker in children_of(server.process.pid) for child in children_of(worker)
                       if "libEGL" in Path(f"/proc/{child}/maps").read_text()]
        os.kill(replaying, signal.SIGSEGV)
        eventually(lambda: has_ended(replaying))
        refusal = server.get("renders/1/image", status=422)
    assert "retrace itself crashed, and not the driver" in refusal["error"] and "SIGSEGV" in refusal["error"]
