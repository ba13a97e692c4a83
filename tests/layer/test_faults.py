"""The negative control: each fault of the layer must show in the result, at the right call."""
import ctypes
import re
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from support.fault_layer import FAULT_LAYER, STRIPES, replay, stripes_of, with_fault, write_stripes
from support.programs import CORPUS, needs_corpus, run
from support.trace_writer import GL, GlScript, Pointer, floats

BACKENDS = ["DirectGLES", "DirectVulkan"]


def pixels(path):
    with Image.open(path) as picture:
        return picture.size, picture.convert("RGB").tobytes()


def system_library(name):
    ctypes.CDLL(name)
    return next(word for word in Path("/proc/self/maps").read_text().split() if f"/{name}" in word)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_dropped_draw_is_missing_from_the_picture(backend):
    write_stripes()
    replay("stripes.trace", "--backend", backend, *with_fault("drop:2"))
    assert stripes_of() == [STRIPES[0], (0, 0, 0), STRIPES[2]]


def test_a_tinted_draw_changes_alone():
    write_stripes()
    replay("stripes.trace", *with_fault("tint:2"))
    assert stripes_of() == [STRIPES[0], (0, 51, 0), STRIPES[2]]


@pytest.mark.parametrize("fault, ending", [("crash", "was ended by SIGSEGV"), ("exit", "exited with status 0")])
def test_a_crash_names_signal_call_and_function(fault, ending):
    draws, _ = write_stripes()
    account = replay("stripes.trace", *with_fault(f"{fault}:2"), status=1)
    assert account["status"] == "crash"
    assert f"call {draws[1]} (glDrawArrays)" in account["message"] and ending in account["message"]
    assert not Path("out.png").exists()


def test_a_hang_names_call_and_function():
    draws, _ = write_stripes()
    for limit in (1, 10, 100):  # On a busy machine, a short limit runs out before the hang is reached.
        account = replay("stripes.trace", *with_fault("hang:3"), "--timeout", limit, "--log", f"{limit}.log", status=1)
        if hung := re.search(r"hanging in pid (\d+)", Path(f"{limit}.log").read_text()):
            break
    assert account["status"] == "timeout"
    assert account["message"] == f"call {draws[2]} (glDrawArrays): the time limit of {limit} s ran out"
    assert not Path("/proc", hung[1]).exists()


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_error_fails_the_verify_lane_at_its_call(backend):
    draws, _ = write_stripes()
    account = replay("stripes.trace", "--backend", backend, "--lane", "verify", *with_fault("error:2"), status=1)
    assert account["status"] == "rejected"
    assert f"call {draws[1]} (glDrawArrays)" in account["message"] and "GL_INVALID_ENUM" in account["message"]
    assert stripes_of() == STRIPES


def test_once_applies_to_the_first_run_only():
    write_stripes()
    assert replay("stripes.trace", *with_fault("crash:1,once:marker"), status=1)["status"] == "crash"
    assert replay("stripes.trace", *with_fault("crash:1,once:marker"))["status"] == "done"


def test_no_call_slips_past_the_layer():
    write_stripes(frames=2)
    replay("stripes.trace", *with_fault("calls:calls.txt"))
    seen = Counter(Path("calls.txt").read_text().split())
    dump = run("apitrace", "dump", "--verbose", "--color=never", "stripes.trace").stdout
    recorded = Counter(re.findall(r"^\d+ (gl\w+)\(", dump, re.MULTILINE))
    assert len(recorded) > 15 and recorded["glDrawArrays"] == seen["glDrawArrays"] == 6
    assert recorded - seen == Counter()
    assert seen["glReadPixels"] + seen["glReadnPixels"] > 0


def test_an_egl_and_a_gles_library():
    write_stripes()
    egl = system_library("libEGL.so.1")
    replay("stripes.trace", "--library", egl, "--library", system_library("libGLESv2.so.2"))
    assert stripes_of() == STRIPES
    replay("stripes.trace", "--library", egl, *with_fault("drop:1"))
    assert stripes_of() == [(0, 0, 0), *STRIPES[1:]], "GL calls must go to the second library"


def test_renumber_hands_out_other_names(monkeypatch):
    script = f"""
import ctypes
gl = ctypes.CDLL({str(FAULT_LAYER)!r})
pointer, numbers = ctypes.c_void_p, lambda *values: (ctypes.c_int * len(values))(*values)
gl.eglGetDisplay.restype = gl.eglCreateContext.restype = pointer
display = pointer(gl.eglGetDisplay(None))
assert gl.eglInitialize(display, None, None)
assert gl.eglMakeCurrent(display, None, None, pointer(gl.eglCreateContext(display, None, None,
                                                                          numbers(0x3098, 3, 0x3038))))
name = numbers(0)
for kind in "Buffers Framebuffers Queries Renderbuffers Samplers Textures TransformFeedbacks VertexArrays".split():
    getattr(gl, "glGen" + kind)(1, name)
    print(name[0])
print(gl.glCreateProgram())
"""
    monkeypatch.setenv("EGL_PLATFORM", "surfaceless")
    plain, other = (run("/usr/bin/python3", "-c", script, env={"RETRACE_FAULT": fault}).stdout.split()
                    for fault in ("", "renumber"))
    assert len(plain) == len(other) == 9 and not set(plain) & set(other)


@needs_corpus
@pytest.mark.parametrize("name", ["glmark2-es2_desktop-blur", "piglit_sso-pipeline", "piglit_sampler-objects",
                                  "piglit_conditional-render", "piglit_dsa-textures", "piglit_multi-context"])
def test_renumbered_names_give_the_same_picture(name):
    trace = CORPUS / "traces" / f"{name}.trace"
    plain = replay(trace, "--library", FAULT_LAYER, output="plain.png")
    other = replay(trace, "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=renumber", output="other.png")
    assert pixels("plain.png") == pixels("other.png")
    assert len(plain["messages"]) == len(other["messages"])


def write_unflushed_map(flush):
    """A white quad whose corners are written to a persistent explicit-flush map."""
    gl = GlScript(48, 32, api="core")
    gl.clear()
    gl.glUniform4f(gl.location(gl.program(), "color"), 1, 1, 1, 1)
    corners = floats(-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0)
    gl.glBindVertexArray(gl.gen("VertexArrays"))
    gl.glBindBuffer(GL.ARRAY_BUFFER, gl.gen("Buffers"))
    access = GL.MAP_WRITE_BIT | GL.MAP_PERSISTENT_BIT
    gl.glBufferStorage(GL.ARRAY_BUFFER, len(corners), bytes(len(corners)), access)
    gl.glMapBufferRange(GL.ARRAY_BUFFER, 0, len(corners), access | GL.MAP_FLUSH_EXPLICIT_BIT, result=Pointer(0x7000))
    gl.memcpy(0x7000, corners)
    if flush:
        gl.glFlushMappedBufferRange(GL.ARRAY_BUFFER, 0, len(corners))
    gl.glVertexAttribPointer(0, 3, GL.FLOAT, False, 0, 0)
    gl.glEnableVertexAttribArray(0)
    gl.glDrawArrays(GL.TRIANGLE_STRIP, 0, 4)
    gl.swap()
    gl.save(Path("map.trace"))


@pytest.mark.parametrize("flush, options, shade", [(True, [], 255), (False, [], 0),
                                                   (False, ["--coherent-as-flush"], 255)])
def test_coherent_as_flush_mends_what_a_strict_driver_does_not_see(flush, options, shade):
    write_unflushed_map(flush)
    replay("map.trace", *with_fault("strict_flush"), *options)
    assert stripes_of() == [(shade,) * 3] * 3


def test_a_flood_of_output_leaves_a_bounded_log_with_its_start_and_end():
    write_stripes()
    replay("stripes.trace", *with_fault("flood:20"), "--log", "log.txt")
    log = Path("log.txt").read_text()
    assert len(log) < 2_200_000
    assert "0....." in log[:1000] and "bytes are left out here" in log and "the flood is over" in log[-1000:]
