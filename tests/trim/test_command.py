"""The command, its proof, and the file that it writes."""
import hashlib
import json
import os
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER, write_stripes
from support.programs import needs, retrace, run
from support.project import pixels
from support.trace_writer import GL, TEXTURE_FRAGMENT, Double, Enum, GlScript, Pointer, Struct
from support.trimming import needs_apitrace, trim, trim_exactly


def faulty(faults):
    return ["--library", FAULT_LAYER, "--env", f"RETRACE_FAULT={faults}"]


def fading(frames):
    gl = GlScript(32, 32)
    swaps = []
    for frame in range(frames):
        gl.clear()
        gl.colored_quad((frame / frames, 1, 0, 1), -1, -1, 0, 0)
        swaps.append(gl.swap())
    return gl.save("game.trace"), swaps


def test_the_target_ends_the_last_frame_and_the_same_input_gives_the_same_bytes():
    trace, swaps = fading(9)
    before = trace.read_bytes()
    trimmed = trim_exactly(trace, "--call", swaps[6])
    assert trimmed.calls[-1].startswith(f"{trimmed.targets[swaps[6]]} @0 eglSwapBuffers")
    *_, frame, _ = "\n".join(trimmed.calls).split("SwapBuffers")
    assert trimmed.counts["glDrawArrays"] == frame.count("glDrawArrays") == 1 and "glLinkProgram" not in frame
    assert trimmed.counts["eglSwapBuffers"] == 3  # One sizes the window, and one ends the loading.
    assert trim(trace, "--frame", 6, output="again.trace").path.read_bytes() == trimmed.path.read_bytes()
    assert trace.read_bytes() == before


@needs("eglretrace", "xvfb-run", "xauth")
@pytest.mark.parametrize("leaves_trails", [False, True])
def test_a_window_on_a_display_has_its_size_in_time(leaves_trails):
    gl = GlScript(200, 100, "compat")
    for frame in range(6):
        if frame <= 2 or not leaves_trails:
            gl.clear(0, 0, 1)
        gl.colored_quad((1, 0, 0, 1), frame / 3 - 1, 0, frame / 3 - 0.8, 1)
        gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"))
    for old, new in trimmed.targets.items():
        for trace, call in ("game.trace", old), (trimmed.path, new):
            run("xvfb-run", "-a", "eglretrace", "-S", call, "-s", f"{trace}.", trace)
        whole, small = (pixels(next(Path().glob(f"{name}.trace.*.png"))) for name in ("game", "out"))
        assert whole == small


def test_several_targets_on_two_backends():
    trace, swaps = fading(9)
    trimmed = trim_exactly(trace, "--call", swaps[7], "--call", swaps[2] - 1, "--backend", "DirectGLES",
                           "--backend", "DirectVulkan")
    assert list(trimmed.targets) == [swaps[2] - 1, swaps[7]] and trimmed.counts["glDrawArrays"] == 2
    assert "with the same pixels on DirectGLES and DirectVulkan" in trimmed.text


def test_a_target_that_returns_before_an_earlier_call_is_not_past_the_end():
    gl = GlScript(32, 32)
    waiting = gl.enter("eglGetError", thread=1)
    gl.clear(0, 1, 0)
    target = gl.last_call
    gl.leave(waiting, result=0x3000)
    assert target in trim_exactly(gl.save("game.trace"), "--call", target).targets


def test_a_target_within_a_primitive():
    gl = GlScript(32, 32, "compat")
    gl.clear()
    gl.glBegin(GL.TRIANGLES)
    target = [gl.glVertex2f(*corner) for corner in ((-1, -1), (1, -1), (0, 1))][1]
    gl.glEnd()
    gl.swap()
    assert "glEnd" in trim_exactly(gl.save("game.trace"), "--call", target).calls[-1]


def test_frames_after_a_target_within_a_primitive_are_trimmed_too():
    gl = GlScript(32, 32, "compat")
    targets = []
    for frame in range(9):
        gl.clear()
        gl.glBegin(GL.TRIANGLES)
        targets.append([gl.glVertex2f(*corner) for corner in ((-1, -1), (1, -1), (frame / 9, 1))][1])
        gl.glEnd()
        gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"), "--call", targets[2], "--call", targets[8])
    assert trimmed.counts["glBegin"] == trimmed.counts["glEnd"] == 2


def test_a_trace_that_is_trimmed_to_a_draw_still_lists_its_frame():
    trace, swaps = fading(3)
    trimmed = trim(trace, "--call", swaps[0] - 1)
    listed, = json.loads(retrace("frames", trimmed.path, "--json").stdout)["frames"]
    assert (listed["draws"], listed["last_call"]) == (1, trimmed.targets[swaps[0] - 1])


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_it_never_replaces_its_input(link):
    trace, _ = fading(2)
    before = trace.read_bytes()
    if link:
        link(trace, "other.trace")
    assert "would replace" in retrace("trim", trace, "-o", "other.trace" if link else trace, status=2).stderr
    assert trace.read_bytes() == before


def test_bad_input_leaves_an_earlier_output_alone():
    trace, _ = fading(2)
    Path("out.trace").write_text("earlier")
    Path("capture.rdc").write_bytes(b"RDOC")
    assert "past the end" in retrace("trim", trace, "--call", 9999, "-o", "out.trace", status=2).stderr
    assert "takes a .trace file" in retrace("trim", trace, "-o", "out.tar.zst", status=2).stderr
    assert "only apitrace's GL traces" in retrace("trim", "capture.rdc", "-o", "out.trace", status=2).stderr
    assert "capture.rdc" in retrace("trim", trace, "-o", "capture.rdc/out.trace", status=2).stderr
    failed = retrace("trim", trace, "-o", "out.trace", *faulty("crash:1"), status=1)
    assert "the recording does not replay on DirectGLES" in failed.stderr
    assert Path("out.trace").read_text() == "earlier"


def test_it_keeps_more_where_the_driver_depends_on_earlier_frames():
    write_stripes(frames=6)
    trimmed = trim("stripes.trace", *faulty("tint_from:5"))
    assert trimmed.lines("Kept")[0].startswith("Kept the first frame whole, since on DirectGLES, the picture of call")
    assert 3 < trimmed.counts["glDrawArrays"] <= 18
    for trace in ("stripes.trace", "out.trace"):
        retrace("replay", trace, "-o", f"{trace}.png", *faulty("tint_from:5"))
    assert Path("stripes.trace.png").read_bytes() == Path("out.trace.png").read_bytes()


def test_it_keeps_contents_that_the_recording_relies_on_against_the_rules():
    gl = GlScript(32, 32)
    texture = gl.texture(32, 32)
    gl.framebuffer(texture)
    gl.clear(1, 0, 0)
    gl.swap()
    gl.glInvalidateFramebuffer(GL.FRAMEBUFFER, 1, [GL.COLOR_ATTACHMENT0])
    gl.colored_quad((0, 0, 1, 1), -1, -1, 0, 0)
    gl.swap()
    [line] = trim_exactly(gl.save("game.trace"), keeps_more=True).lines("Kept")
    assert line.startswith("Kept contents that GL calls undefined") and "differed in 768 of its pixels" in line


def test_it_keeps_more_where_a_new_error_comes():
    gl = GlScript(32, 32)
    gl.clear(0, 1, 0)
    buffer = gl.buffer(GL.ARRAY_BUFFER, bytes(48))
    gl.glBufferData(GL.ARRAY_BUFFER, -1, None, GL.STATIC_DRAW)  # It fails, and the buffer keeps its size.
    gl.swap()
    gl.program()
    gl.glBindBuffer(GL.ARRAY_BUFFER, buffer)
    gl.glBufferSubData(GL.ARRAY_BUFFER, 0, 48, bytes(48))
    gl.glVertexAttribPointer(0, 3, GL.FLOAT, False, 0, 0)
    gl.glDrawArrays(GL.TRIANGLES, 0, 3)
    gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"), keeps_more=True)
    assert "the driver had more to say" in trimmed.lines("Kept")[0] and "glBufferSubData" in trimmed.lines("Kept")[0]
    assert trimmed.lines("Kept")[-1].startswith("Kept what the calls that the driver refuses")


def test_nothing_is_written_if_two_replays_of_the_recording_differ():
    gl = GlScript(32, 32)
    gl.texture(32, 32)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    gl.swap()
    failed = retrace("trim", gl.save("game.trace"), "-o", "out.trace", *faulty("junk"), status=1)
    assert "two replays of the very same calls differ" in failed.stderr and not Path("out.trace").exists()


@needs_apitrace
@pytest.mark.parametrize("version", [2, 6])
def test_apitrace_reads_the_same_values(version):
    gl = GlScript(32, 32, "compat", version=version)
    values = [None, True, -5, 2 ** 64 - 1, 0.1, Double(0.1), "text", Pointer(0x1234), Enum("MINUS", -1),
              Struct("Pair", {"left": [1, 2], "right": Struct("Inner", {"only": 1.5})}),
              hashlib.shake_128(b"").digest(2_500_000)]
    gl.call("eglQueryString", {f"value{index}": value for index, value in enumerate(values)}, None)
    gl.clear(0, 1, 0)
    gl.swap()
    trimmed = trim(gl.save("game.trace"))

    def calls(trace):
        lines = run("apitrace", "dump", "--verbose", "--call-nos=no", trace).stdout.splitlines()
        return [line for line in lines if line.startswith(("egl", "glClear"))]

    assert calls(trimmed.path) == calls("game.trace")
    assert any("right = {only = 1.5}" in line and line.endswith("= NULL") for line in calls(trimmed.path))
