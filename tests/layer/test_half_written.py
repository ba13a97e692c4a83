"""Layers that are half written, through the stand-in that has MobileGL's habits. See half_written.cpp."""
import json
import re
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER, STRIPES, replay, stripes_of, with_fault, write_stripes
from support.frame_server import FrameServer
from support.programs import BUILD, retrace
from support.shots import BLACK, BLUE, GREEN, RED, rgba, shoot, stripe
from support.trace_writer import GL, GlScript
from support.window_systems import GlxScript, arb_attributes

HALF_WRITTEN = with_fault("mobilegl")


def as_mobilegl(faults=""):
    """The preset holds Mesa to GLSL 3.30. MobileGL translates newer shaders, but the stand-in passes them on."""
    return ["--mobilegl-library", FAULT_LAYER, "--env", f"RETRACE_FAULT=mobilegl{faults}",
            "--env", "MESA_GL_VERSION_OVERRIDE=4.3", "--env", "MESA_GLSL_VERSION_OVERRIDE=430"]


def stripes_with_depth(frames=1):
    gl = GlScript(48, 32, "core")
    gl.glEnable(GL.DEPTH_TEST)
    for _ in range(frames):
        gl.clear()
        draws = [gl.colored_quad(rgba(color), *stripe(index, 3)) for index, color in enumerate(STRIPES)]
        gl.swap()
    gl.save("depth.trace")
    return draws


@pytest.mark.parametrize("options", [[], ["--fast-forward"]])
def test_a_replay_needs_no_variable_and_blames_the_trace_for_no_error_of_ours(options):
    write_stripes(api="core", frames=3)
    account = replay("stripes.trace", "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=mobilegl", *options)
    assert stripes_of() == STRIPES and account["messages"] == []
    assert account["driver"]["api"] == "OpenGL 3.3 core" and account["driver"]["renderer"].startswith("Espryt")


def test_the_traces_own_error_is_found_among_ours():
    gl = GlScript(api="core")
    gl.texture(1, 1, bytes(4))
    wrong = gl.glEnable(0xdead)
    gl.texture(1, 1, bytes(4))
    gl.swap()
    assert shoot(gl, *HALF_WRITTEN, quiet=False).messages("gl_error") == [(wrong, "GL_INVALID_ENUM")]


def test_a_plain_picture_costs_the_driver_few_calls():
    write_stripes(api="core")
    replay("stripes.trace", *with_fault("mobilegl,calls:calls.txt"))
    calls = [name for name in Path("calls.txt").read_text().split() if name != "glGetError"]
    after_the_last_draw = calls[len(calls) - calls[::-1].index("glDrawArrays"):]
    assert set(after_the_last_draw) == {"glGetIntegerv", "glReadPixels"} and len(after_the_last_draw) <= 4


def test_objects_outlive_the_growth_of_the_window():
    gl = GlScript(40, 40, "core")
    gl.colored_quad(rgba(RED))
    small = gl.swap()
    gl.glViewport(0, 0, 80, 60)
    gl.colored_quad(rgba(GREEN), -1, -1, 0, 1)
    gl.swap()
    large = shoot(gl, *HALF_WRITTEN)
    assert large.picture.size == (80, 60) and large.stripes(2) == [GREEN, BLACK]
    first = shoot(gl, *HALF_WRITTEN, call=small)
    assert first.picture.size == (40, 40) and first.colors == {RED}


def test_objects_of_a_context_without_a_surface_reach_the_window():
    gl = GlxScript("core")
    context = gl.create_context(attributes=arb_attributes((3, 3), 1))
    gl.make_current(context, drawable=0)
    gl.colored_quad(rgba(RED))
    gl.make_current(None)
    gl.enter_window(context)
    gl.colored_quad(rgba(GREEN), -1, -1, 0, 1)
    gl.swap()
    assert shoot(gl, *HALF_WRITTEN).stripes(2) == [GREEN, BLACK]


class NamesFromOne(GlScript):
    """As if it was recorded on a layer whose shaders and programs count from 1 each."""

    def __init__(self):
        super().__init__(api="core")
        self.counts = {"glCreateShader": 0, "glCreateProgram": 0}

    def create(self, function, *arguments):
        self.counts[function] += 1
        getattr(self, function)(*arguments, result=self.counts[function])
        return self.counts[function]

    def use_color(self, color):
        program = self.create("glCreateProgram")
        for stage, body in ((GL.VERTEX_SHADER, "layout(location = 0) in vec4 p; void main() { gl_Position = p; }"),
                            (GL.FRAGMENT_SHADER, f"out vec4 c; void main() {{ c = vec4{tuple(rgba(color))}; }}")):
            shader = self.create("glCreateShader", stage)
            self.glShaderSource(shader, 1, ["#version 330\n" + body], None)
            self.glCompileShader(shader)
            self.glAttachShader(program, shader)
        self.glLinkProgram(program)
        self.glDeleteShader(shader)
        return program


@pytest.mark.parametrize("options", [[], HALF_WRITTEN, with_fault("renumber")], ids=["system", "overlapping", "other"])
def test_names_of_shaders_and_programs_may_overlap(options):
    gl = NamesFromOne()
    for index, program in enumerate([gl.use_color(color) for color in (RED, GREEN, BLUE)]):
        gl.glUseProgram(program)
        gl.quad(*stripe(index, 3))
    gl.swap()
    assert shoot(gl, *options).stripes(3) == [RED, GREEN, BLUE]
    with FrameServer("script.trace", *options) as server:
        assert "vec4(0.0, 1.0, 0.0, 1)" in server.get("renders/1/shaders")["shaders"][1]["source"]


def test_a_fall_back_from_fast_forward_gets_a_fresh_process():
    gl = GlScript(api="core")
    gl.clear(0, 0, 1)
    gl.swap()
    gl.glClear(0xdead)  # Refused, so it does not hide the first frame as the plan expects.
    gl.colored_quad(rgba(RED), -1, -1, 0, 1)
    gl.glEnable(GL.RASTERIZER_DISCARD)  # It would spoil a second replay in the same state.
    gl.swap()
    full = shoot(gl, *HALF_WRITTEN, quiet=False)
    account = replay("script.trace", "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=mobilegl", "--explain",
                     output="fast.png")
    assert full.stripes(2) == [RED, BLUE] and Path("fast.png").read_bytes() == Path("out.png").read_bytes()
    assert not account["fast_forwarded"] and "replayed in full" in account["explanation"][0]


def test_a_float_target_is_read_as_floats_although_the_driver_does_not_tell_its_type():
    gl = GlScript(api="core")
    texture = gl.texture(64, 64)
    gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA16F, 64, 64, 0, GL.RGBA, GL.FLOAT, None)
    gl.framebuffer(texture)
    gl.clear(0, 4, 0)
    assert shoot(gl, *HALF_WRITTEN).colors == {GREEN}


def test_a_read_that_writes_nothing_gives_no_black_picture():
    write_stripes()
    account = replay("stripes.trace", *with_fault("stub:glReadPixels"), status=1)
    assert "the driver refuses to read the color0 attachment" in account["message"]


@pytest.mark.parametrize("level", [0xA7, 0x58])
def test_no_colour_passes_for_a_read_that_wrote_nothing(level):
    gl = GlScript()
    gl.clear(*[level / 255] * 4)
    assert shoot(gl).colors == {(level,) * 3}


def test_a_crash_in_a_call_of_ours_is_called_that():
    _, swap = write_stripes()
    account = replay("stripes.trace", *with_fault("crash_in:glReadPixels"), status=1)
    assert account["status"] == "crash"
    assert account["message"].startswith(f"call {swap} (eglSwapBuffers): the driver crashed in glReadPixels, a call of "
                                         "retrace's own and not of the trace")
    assert "own" not in replay("stripes.trace", *with_fault("crash_in:glUniform4f"), status=1)["message"]


def test_a_dump_does_without_depth_and_stencil_and_gives_the_fatal_line():
    draws = stripes_with_depth()
    done = retrace("replay", "depth.trace", *as_mobilegl(), "--dump-attachments", f"{draws[-1]}:dump")
    listed = json.loads(Path("dump/attachments.json").read_text())["attachments"]
    assert [each["attachment"] for each in listed] == ["color0"]
    assert stripes_of(Path("dump", listed[0]["file"])) == STRIPES
    assert re.findall(r"retrace cannot read (\w+) on this driver: .* SIGTRAP.*\n +\[FATAL\]", done.stderr) == [
        "depth", "stencil"]


@pytest.mark.parametrize("fault, status", [("", "same"), (",tint:2", "differs")])
def test_bisect_does_without_depth_and_says_so(fault, status):
    draws = stripes_with_depth()
    found = json.loads(retrace("bisect", "depth.trace", "--bad-library", FAULT_LAYER, "--bad-env",
                               f"RETRACE_FAULT=mobilegl{fault}", "--json", status=int(status != "same")).stdout)
    assert (found["status"], found.get("call")) == (status, draws[1] if fault else None)
    assert found["unread"][0].startswith("depth of the window was not compared: on the bad side, retrace cannot read")


def test_serve_shows_each_draw_and_says_what_it_cannot():
    stripes_with_depth(frames=2)
    with FrameServer("depth.trace", *as_mobilegl()) as server:
        for index in (3, 1, 2):
            server.image(index).save("out.png")
            assert stripes_of() == STRIPES[:index] + [BLACK] * (3 - index)
        assert "cannot read depth" in server.get("renders/1/image", attachment="depth", status=422)["error"]
        assert server.image(2, view="highlight").getpixel((24, 8)) == (255, 0, 255)


def test_serve_replays_afresh_where_the_driver_crashes_in_saving_state():
    stripes_with_depth(frames=2)
    with FrameServer("depth.trace", *as_mobilegl(",crash_in:glBlitFramebuffer")) as server:
        frame = server.get("frame")
        assert frame["reruns"] == "fresh" and "crashed in glBlitFramebuffer" in frame["rerun_note"]
        assert server.image(2, view="highlight").getpixel((24, 8)) == (255, 0, 255)
        assert [len(metric["values"]) for metric in server.get("metrics")["metrics"]] == [4, 4, 4]
        server.experiment("uniform", 1, name="color", value=[1, 1, 0, 1])
        assert server.image(3).getpixel((8, 8)) == (255, 255, 0)


def test_a_function_that_the_driver_lacks_is_reported_and_left_out():
    draws, _ = write_stripes()
    account = replay("stripes.trace", *with_fault("lack:glDrawArrays"))
    assert stripes_of() == [BLACK] * 3
    assert [(each["call"], each["function"]) for each in account["messages"]] == [(draws[0], "glDrawArrays")]
    assert "lacks it" in account["messages"][0]["text"]


def test_a_lacking_function_whose_result_is_needed_ends_the_replay():
    gl = GlScript()
    gl.buffer(GL.ARRAY_BUFFER, bytes(16))
    mapped = gl.glMapBufferRange(GL.ARRAY_BUFFER, 0, 16, GL.MAP_WRITE_BIT, result=1 << 41)
    gl.swap()
    account = replay(gl.save("map.trace"), *with_fault("lack:glMapBufferRange"), status=1)
    assert account["status"] == "error" and f"call {mapped} (glMapBufferRange): cannot be" in account["message"]


def test_a_library_without_egl_is_paired_with_the_systems():
    write_stripes(api="compat")
    library = BUILD / "lib" / "libfault_layer_without_egl.so"
    replay("stripes.trace", "--library", library, "--env", "RETRACE_FAULT=drop:2")
    assert stripes_of() == [STRIPES[0], BLACK, STRIPES[2]]


@pytest.mark.parametrize("where", ["eglDestroyContext", "eglTerminate", "exit"])
def test_a_crash_while_the_driver_shuts_down_fails_the_replay(where):
    write_stripes()
    # Beside a GPU, a first display is opened and terminated, to learn whether the driver is software.
    account = replay("stripes.trace", *with_fault(f"crash_in:{where}"), "--env", "LIBGL_ALWAYS_SOFTWARE=1", status=1)
    assert account["status"] == "crash" and "while it shut down" in account["message"]
