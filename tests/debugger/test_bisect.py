"""`retrace bisect` between the system's driver and the faulty layer, which knows the answer."""
import html
import json
import re
import shlex
import struct
from pathlib import Path

import pytest
from PIL import Image

from support.fault_layer import FAULT_LAYER, write_stripes
from support.frame_server import FrameServer
from support.programs import CORPUS, SOURCE, needs_corpus, retrace
from support.project import GLES, GREEN, VULKAN, Project, run_printed, square_trace
from support.trace_writer import GL, QUAD_VERTEX, TEXTURE_FRAGMENT, GlScript, floats

FIXTURES = SOURCE / "fixtures" / "cases.yaml"
OUTPUT = Path("retrace-bisect")
RED_QUAD = (1, 0, 0, 1)


def faulty(fault):
    return ["--bad-library", FAULT_LAYER, "--bad-env", f"RETRACE_FAULT={fault}"]


def bisect(subject, fault, *options, status=1):
    """`subject` is a file or a GlScript."""
    file = subject.save("scene.trace") if isinstance(subject, GlScript) else subject
    return json.loads(retrace("bisect", file, *(faulty(fault) if fault else []), "--json", *options,
                              status=status).stdout)


def rectangles(found):
    return [tuple(region.values()) for region in found["regions"]]


def colour_in(name, x, y):
    with Image.open(OUTPUT / name) as picture:
        return picture.getpixel((x, y))


def show_texture(gl, texture):
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.clear()
    gl.program(TEXTURE_FRAGMENT)
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.quad()
    gl.swap()


@pytest.mark.parametrize("fault, number", [("drop", 1), ("tint", 5), ("drop", 9)])
def test_the_draw_is_named_in_any_frame(fault, number):
    draws, _ = write_stripes(frames=3)
    found = bisect("stripes.trace", f"{fault}:{number}", "--all-renders")
    frame, stripe = divmod(number - 1, 3)
    assert (found["status"], found["call"], found["function"]) == ("differs", draws[number - 1], "glDrawArrays")
    assert (found["frame"], found["index"], found["output"]) == (frame, stripe + 1, "color0 of the window")
    assert rectangles(found) == [(16 * stripe, 0, 16, 32)]


def test_the_finding_has_both_pictures_the_patch_the_shaders_and_a_way_on():
    gl = GlScript(48, 32, api="core")
    gl.clear()
    gl.glPushDebugGroup(GL.DEBUG_SOURCE_APPLICATION, 0, -1, "hud\x1b[2J")
    call = gl.colored_quad(RED_QUAD, -1, 0, 0, 1)
    gl.colored_quad((0, 1, 0, 1), 0, -1, 1, 0)
    gl.swap()
    text = retrace("bisect", gl.save("a b.trace"), *faulty("drop:1,error:1"), status=1).stdout
    assert text.startswith(f"The first render that differs is call {call} (glDrawArrays), render 1 of frame 0.\n")
    lines = dict(re.findall(r"^  (\w+(?: only)?) +(.*)$", text, re.MULTILINE))
    assert lines["patch"] == "0,0,24,16" and lines["markers"] == r"hud\x1b[2J"
    assert f"call {call} (glDrawArrays): GL error" in lines["bad only"]
    assert [colour_in(name, 4, 4) for name in ("good.png", "bad.png")] == [(255, 0, 0), (0, 0, 0)]
    assert colour_in("good.png", 40, 28) == (0, 0, 0) and colour_in("diff.png", 8, 8)[0] > 200
    assert [Path(file).read_text()[-20:] for file in lines["shaders"].split()] == [QUAD_VERTEX[-20:],
                                                                                   "{ result = color; }".rjust(20)]
    with FrameServer(*shlex.split(lines["serve"])[2:]) as server:
        assert server.get("frame")["target_render"] == 1

    # A later run leaves nothing of this one.
    assert bisect("a b.trace", "renumber", status=0)["status"] == "same"
    assert [file.name for file in OUTPUT.iterdir()] == ["bisect.json"]


def test_a_pass_into_a_texture_in_an_earlier_frame():
    gl = GlScript()
    texture = gl.texture(64, 64)
    framebuffer = gl.framebuffer(gl.texture(64, 64), texture)
    gl.clear()
    gl.program("layout(location = 0) out vec4 one; layout(location = 1) out vec4 two;"
               "void main() { one = vec4(1); two = vec4(0.875); }")
    call = gl.quad(-1, -1, 0, 0)
    for _ in range(3):
        show_texture(gl, texture)
    for options in [], ["--fast-forward"]:
        found = bisect(gl, "edit:0.875=0.25", *options)
        assert (found["call"], found["frame"], found["fast_forwarded"]) == (call, 0, bool(options))
        assert found["output"] == f"color1 of framebuffer {framebuffer} (texture {texture})"


@pytest.mark.parametrize("format_name, good, bad, note", [
    ("RGBA16F", "vec4(40.0)", "vec4(4.0)", "logarithmic"),
    ("RGBA32UI", "uvec4(1000)", "uvec4(1001)", "integer"),
])
def test_values_that_a_plain_picture_would_hide(format_name, good, bad, note):
    gl = GlScript(api="core")
    texture = gl.gen("Textures")
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.glTexStorage2D(GL.TEXTURE_2D, 1, getattr(GL, format_name), 64, 64)
    gl.framebuffer(texture)
    gl.program(f"out {good.split('(')[0]} result; void main() {{ result = {good}; }}")
    call = gl.quad()
    gl.swap()
    found = bisect(gl, f"edit:{good}={bad}")
    assert found["call"] == call and note in found["note"]
    assert colour_in("good.png", 8, 8) != colour_in("bad.png", 8, 8)


def test_alpha_counts_in_a_texture_and_not_in_the_window():
    gl = GlScript()
    gl.program("out vec4 result; void main() { result = vec4(1, 1, 1, 0.875); }")
    gl.quad()
    gl.framebuffer(gl.texture(64, 64))
    call = gl.quad()
    gl.swap()
    found = bisect(gl, "edit:0.875=0.25", "--all-renders")
    assert (found["call"], found["note"]) == (call, "the pictures show alpha")


def test_a_depth_only_pass_where_all_depths_lie_close():
    gl = GlScript(api="core")
    gl.framebuffer(depth=(64, 64))
    gl.glDrawBuffer(GL.NONE)
    gl.glEnable(GL.DEPTH_TEST)
    gl.clear()
    gl.colored_quad(RED_QUAD, -1, -1, 0, 1, depth=0.99)
    call = gl.colored_quad(RED_QUAD, 0, -1, 1, 0, depth=0.99)
    gl.colored_quad(RED_QUAD, 0, 0, 1, 1, depth=0.99)
    gl.swap()
    found = bisect(gl, "drop:2")
    assert (found["call"], rectangles(found)) == (call, [(32, 32, 32, 32)])
    assert found["output"].startswith("depth of framebuffer")


def test_a_stencil_mask_is_blamed_and_not_the_draw_that_it_spoils():
    gl = GlScript(api="core")
    gl.clear()
    gl.glEnable(GL.STENCIL_TEST)
    gl.glColorMask(False, False, False, False)
    gl.glStencilOp(GL.KEEP, GL.KEEP, GL.INCR)
    call = gl.colored_quad(RED_QUAD, -1, -1, 0, 0)
    gl.glColorMask(True, True, True, True)
    gl.glStencilFunc(GL.EQUAL, 1, 255)
    gl.glStencilOp(GL.ZERO, GL.ZERO, GL.ZERO)
    gl.colored_quad(RED_QUAD)
    gl.swap()
    found = bisect(gl, "drop:1")
    assert (found["call"], found["output"]) == (call, "stencil of the window")


def test_a_draw_that_is_copied_away_and_then_covered():
    gl = GlScript()
    texture = gl.texture(64, 64)
    gl.clear()
    call = gl.colored_quad(RED_QUAD)
    gl.glCopyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, 0, 64, 64)
    gl.colored_quad((0, 0, 1, 1))
    show_texture(gl, texture)
    assert bisect(gl, "drop:1")["call"] == call


def test_a_difference_that_its_own_pass_paints_over_is_passed_over():
    gl = GlScript()
    gl.clear()
    gl.program("out vec4 result; void main() { result = vec4(0.875); }")
    gl.quad(-1, -1, -0.5, -0.5)
    call = gl.quad(0.5, 0.5, 1, 1)
    gl.colored_quad(RED_QUAD, -1, -1, 0, 0)
    gl.swap()
    assert bisect(gl, "edit:0.875=0.25")["call"] == call


def test_immediate_mode_and_display_lists():
    gl = GlScript(api="compat")
    gl.program("out vec4 result; void main() { result = vec4(0.875); }")
    gl.glNewList(1, GL.COMPILE)
    gl.glRectf(-1, -1, 0, 0)
    gl.glEndList()
    gl.clear()
    gl.glBegin(GL.TRIANGLES)
    inside = [gl.glVertex2f(*corner) for corner in [(0, 0), (1, 0), (1, 1)]]
    end = gl.glEnd()
    listed = gl.glCallList(1)
    gl.glFlush()
    found = bisect(gl, "edit:0.875=0.25", "--call", inside[0])
    assert (found["call"], found["function"], found["index"]) == (end, "glEnd", 1)
    found = bisect(gl, "drop:1")
    assert (found["call"], found["index"], found["frame"]) == (listed, 2, 0)


def compute_scene(body):
    gl = GlScript(api="core")
    gl.glBindBufferBase(GL.SHADER_STORAGE_BUFFER, 1, gl.buffer(GL.SHADER_STORAGE_BUFFER, bytes(64)))
    gl.program(compute="layout(local_size_x = 8) in; layout(binding = 1, std430) buffer B { float f[8]; uint u[8]; };"
               f"void main() {{ uint i = gl_LocalInvocationIndex; {body} }}")
    call = gl.glDispatchCompute(1, 1, 1)
    gl.clear()
    gl.swap()
    return gl, call


def test_a_dispatch_that_stores_other_numbers():
    gl, call = compute_scene("f[i] = i > 2u ? 1.5 : 0.0; u[i] = 100000u + i;")
    found = bisect(gl, "edit:1.5=1.75", "--all-renders")
    assert (found["call"], found["function"], found["regions"]) == (call, "glDispatchCompute", [])
    assert found["note"].startswith("5 of 16 words differ; the first, at byte 12, is 1.50000 on the good side and 1.75")
    assert [shader["stage"] for shader in found["shaders"]] == ["compute"]
    assert struct.unpack_from("<f", (OUTPUT / "bad.bin").read_bytes(), 12) == (1.75,)
    assert "is 100000 on the good side and 100001" in bisect(gl, "edit:100000u=100001u", "--all-renders")["note"]


@pytest.mark.parametrize("edit", ["1.5=1.5001", "u[i]=u[7u - i]"])
def test_rounding_and_order_in_a_buffer_are_noise(edit):
    gl, call = compute_scene("f[i] = 1.5; u[i] = i;")
    assert bisect(gl, f"edit:{edit}", "--all-renders", status=0)["renders"] == 2
    assert bisect(gl, f"edit:{edit}", "--all-renders", "--exact")["call"] == call


def test_a_dispatch_into_one_layer_of_an_image():
    gl = GlScript(api="core")
    texture = gl.gen("Textures")
    gl.glBindTexture(GL.TEXTURE_2D_ARRAY, texture)
    gl.glTexStorage3D(GL.TEXTURE_2D_ARRAY, 1, GL.RGBA8, 16, 16, 3)
    gl.glBindImageTexture(2, texture, 0, True, 0, GL.WRITE_ONLY, GL.RGBA8)
    gl.program(compute="layout(local_size_x = 16, local_size_y = 16) in;"
               "layout(binding = 2, rgba8) writeonly uniform image2DArray image; void main() {"
               "imageStore(image, ivec3(gl_GlobalInvocationID), vec4(gl_WorkGroupID.z == 2u ? 0.875 : 0.0)); }")
    call = gl.glDispatchCompute(1, 1, 3)
    gl.swap()
    found = bisect(gl, "edit:0.875=0.25", "--all-renders")
    assert (found["call"], found["output"]) == (call, f"image unit 2 (texture {texture}, layer 2)")


def test_one_face_of_a_layered_attachment():
    gl = GlScript(16, 16, api="core")
    texture = gl.gen("Textures")
    gl.glBindTexture(GL.TEXTURE_CUBE_MAP, texture)
    gl.glTexStorage2D(GL.TEXTURE_CUBE_MAP, 1, GL.DEPTH_COMPONENT24, 16, 16)
    framebuffer = gl.framebuffer()
    gl.glFramebufferTexture(GL.FRAMEBUFFER, GL.DEPTH_ATTACHMENT, texture, 0)
    gl.glEnable(GL.DEPTH_TEST)
    gl.clear()
    geometry = gl.shader(GL.GEOMETRY_SHADER, """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() {
            for (int i = 0; i < 3; i++) { gl_Layer = 4; gl_Position = gl_in[i].gl_Position; EmitVertex(); } }""")
    gl.program(before_link=lambda program: gl.glAttachShader(program, geometry))
    call = gl.quad()
    gl.swap()
    found = bisect(gl, "drop:1")
    assert found["call"] == call
    assert found["output"] == f"depth of framebuffer {framebuffer} (texture {texture}, layer 4)"


def test_transform_feedback():
    gl = GlScript()
    gl.program(vertex="out float kept; void main() { kept = 0.875; gl_Position = vec4(0); }",
               before_link=lambda name: gl.glTransformFeedbackVaryings(name, 1, ["kept"], GL.INTERLEAVED_ATTRIBS))
    gl.glBindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0, gl.buffer(GL.TRANSFORM_FEEDBACK_BUFFER, floats(0, 0)))
    gl.glBeginTransformFeedback(GL.POINTS)
    call = gl.glDrawArrays(GL.POINTS, 0, 2)
    gl.glEndTransformFeedback()
    gl.swap()
    found = bisect(gl, "edit:0.875=0.25")
    assert found["call"] == call and found["output"].startswith("transform feedback binding 0")


def test_storage_that_was_never_drawn_to_is_no_difference():
    gl = GlScript()
    gl.framebuffer(gl.texture(64, 64))
    for corner in (-1, 0):
        gl.colored_quad(RED_QUAD, corner, -1, corner + 0.5, -0.5)
        call = gl.colored_quad(RED_QUAD, corner, 0, corner + 0.5, 0.5)
        gl.swap()
    assert bisect(gl, "junk", status=0)["renders"] == 4
    found = bisect(gl, "junk,tint:4")
    assert (found["call"], rectangles(found)) == (call, [(32, 16, 16, 16)])


def test_noise_is_no_difference_until_the_user_says_so():
    gl = GlScript()
    gl.program("out vec4 result; void main() { result = vec4(0.5); }")
    call = gl.quad()
    gl.swap()
    assert bisect(gl, "edit:0.5);=0.508);", status=0)["message"].startswith("No difference beyond noise in 1 render")
    assert "--exact finds the first" in retrace("bisect", "scene.trace", *faulty("edit:0.5);=0.508);")).stdout
    for options in ["--exact"], ["--tolerance", "1"]:
        assert bisect(gl, "edit:0.5);=0.508);", *options)["call"] == call


def test_a_case_lends_its_crop_and_its_target(tmp_path):
    draws, _ = write_stripes(frames=2)
    project = Project(tmp_path)
    project.add("stripes", trace_file="stripes.trace", crop_x=16, target_call=draws[4])
    for number, status in (1, 0), (5, 1), (6, 0):
        bisect(project.manifest, f"drop:{number}", "--case", "stripes", status=status)


def loading_screen():
    """Frame 0 shows a texture that was never filled, and leaves its depth in the window. Frame 1 covers its colour."""
    gl = GlScript()
    gl.clear()
    gl.texture(64, 64)
    gl.glEnable(GL.DEPTH_TEST)
    gl.program("uniform sampler2D image; out vec4 result;"
               "void main() { result = texture(image, vec2(0.5)); gl_FragDepth = result.r; }")
    loading = gl.quad()
    gl.swap()
    gl.glDisable(GL.DEPTH_TEST)
    gl.glClear(GL.COLOR_BUFFER_BIT)
    draws = [gl.colored_quad(RED_QUAD, left, -1, left + 1, 0) for left in (-1, 0)]
    gl.swap()
    return gl, loading, draws


def test_a_loading_pass_that_cannot_reach_the_picture_is_passed_over():
    gl, loading, draws = loading_screen()
    assert bisect(gl, "junk", "--all-renders")["pass"]["last"] == loading
    assert bisect(gl, "junk", status=0)["message"].endswith("beyond noise in 3 renders that can reach the picture.")
    found = bisect(gl, "junk,drop:3")  # The layer counts the loading draw, so every call has run.
    assert (found["status"], found["call"], found["fast_forwarded"]) == ("differs", draws[1], False)


@pytest.mark.parametrize("options", [[], ["--fast-forward"]])
def test_a_draw_that_runs_only_to_tell_the_windows_size_is_passed_over(options):
    gl = GlScript(32, 32)
    gl.glViewport(0, 0, 48, 48)
    gl.colored_quad(RED_QUAD)
    gl.swap()
    gl.clear()
    gl.colored_quad(RED_QUAD, -1, -1, 0, 0)
    gl.swap()
    for _ in "planned", "from the cache":
        assert bisect(gl, "tint:1", *options, status=0)["renders"] == 2
    bisect(gl, "tint:2", *options)


def test_a_clear_that_the_driver_refuses_brings_earlier_renders_back():
    gl = GlScript()
    gl.clear()
    call = gl.colored_quad(RED_QUAD, -1, -1, 0, 0)
    gl.swap()
    gl.glClear(GL.COLOR_BUFFER_BIT)
    gl.swap()
    assert bisect(gl, "drop:1", status=0)["renders"] == 1
    found = bisect(gl, "drop:1,refuse_clear")
    assert (found["call"], found["all_renders"]) == (call, True)


def test_the_search_goes_on_from_a_call_or_keeps_to_what_reaches_the_picture():
    gl = GlScript()
    gl.program("out vec4 result; void main() { result = vec4(0.875); }")
    draws = []
    for frame in range(4):
        gl.clear()
        draws.append(gl.quad(frame / 2 - 1, -1, frame / 2 - 0.5, 1))
        gl.swap()
    for options, frame in ((["--all-renders"], 0), (["--all-renders", "--from-call", draws[0] + 1], 1), ([], 3),
                           (["--fast-forward"], 3)):
        found = bisect(gl, "edit:0.875=0.25", *options)
        assert (found["call"], found["frame"], found["index"]) == (draws[frame], frame, 1)
    assert "no render to compare" in bisect(gl, "renumber", "--from-call", 10 ** 6)["message"]


def test_a_long_trace_is_read_back_once_a_pass_and_drawn_once():
    gl = GlScript(16, 16)
    for frame in range(20):
        gl.clear()
        for _ in range(50):
            gl.colored_quad(RED_QUAD)
        gl.swap()
    gl.clear()
    gl.program("out vec4 result; void main() { result = vec4(0.875); }")
    call = gl.quad()
    gl.swap()
    assert bisect(gl, "edit:0.875=0.25,calls:calls.txt", "--all-renders")["call"] == call
    calls = Path("calls.txt").read_text().split()
    assert calls.count("glReadPixels") < 30 and calls.count("glDrawArrays") < 1100


def test_a_fast_forward_that_the_driver_spoils_gives_way_to_a_full_replay():
    gl = GlScript()
    gl.clear(1, 1, 1)
    gl.swap()
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.glClearColor(0, 0, 0, 1)
    gl.glClear(GL.COLOR_BUFFER_BIT | 1)
    call = gl.colored_quad(RED_QUAD, -1, -1, 0, 0)
    gl.swap()
    gl.framebuffer(gl.texture(0, 0))
    gl.clear()
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.swap()
    found = bisect(gl, "drop:1", "--fast-forward")
    assert found["call"] == call and not found["fast_forwarded"]


@pytest.mark.parametrize("number", [2, 5, 7])
def test_a_fault_that_reading_cures_is_found_by_halves(number):
    gl = GlScript()
    gl.clear()
    draws = [gl.colored_quad(RED_QUAD, left / 4 - 1, -1, left / 4 - 0.75, 1) for left in range(7)]
    gl.swap()
    found = bisect(gl, f"stale:{number}")
    assert (found["call"], found["hides_from_reads"]) == (draws[number - 1], True)


def test_a_fault_that_does_not_come_again_is_reported_as_such():
    draws, _ = write_stripes()
    found = bisect("stripes.trace", "drop:2,once:marker")
    assert (found["status"], found["pass"]["last"], "call" in found) == ("unsteady", draws[2], False)
    assert rectangles(found) == [(16, 0, 16, 32)] and colour_in("bad.png", 24, 8) == (0, 0, 0)


def test_a_lost_driver_is_named_with_its_call():
    draws, _ = write_stripes()
    found = bisect("stripes.trace", "crash:2")
    assert found["status"] == "crash" and f"on the bad side, call {draws[1]} (glDrawArrays)" in found["message"]
    found = bisect("stripes.trace", "hang:2", "--timeout", 1)
    assert found["status"] == "timeout" and "the time limit of 1 s ran out" in found["message"]


def test_a_side_must_prove_itself_and_reach_the_target():
    write_stripes()
    found = bisect("stripes.trace", "renderer:Espryt", "--bad", VULKAN)
    assert found["status"] == "error" and "on the bad side" in found["message"] and "Espryt" in found["message"]
    found = bisect("stripes.trace", "unset:mesa_glthread", "--bad-lane", "inproc")
    assert found["status"] == "error" and "on the bad side" in found["message"] and ":gl0" in found["message"]
    assert "the target call 999 is not in the trace" in bisect("stripes.trace", "renumber", "--call", 999)["message"]


@pytest.mark.parametrize("options, complaint", [
    ([], "say how the two sides differ"),
    (["--bad", "Nothing"], "unknown backend 'Nothing'"),
    (["--bad-env", "NAME"], "--bad-env: 'NAME' is not of the form NAME=VALUE"),
    (["--bad", VULKAN, "--exact", "--tolerance", "3"], "--exact tolerates nothing"),
    (["--bad", VULKAN, "--min-patch", "0"], "--min-patch must be 1 or more"),
    (["--bad", VULKAN, "--full-replay", "--fast-forward"], "not both"),
    (["--bad", VULKAN, "--all-renders", "--fast-forward"], "--all-renders needs all renders to run"),
    (["--bad", VULKAN, "--lane", "spawn"], "both sides need a helper"),
])
def test_options_that_cannot_be_used(options, complaint):
    write_stripes()
    assert complaint in retrace("bisect", "stripes.trace", *options, status=2).stderr


def printed_commands(text):
    return {word: line for line, word in re.findall(r"(\S*retrace (serve|bisect) .*)", text)}


@pytest.mark.parametrize("culprit", ["backend", "library", "lane"])
def test_the_commands_of_a_failed_test_run_as_they_are_printed(tmp_path, culprit):
    name = "it's [a] square"
    broken = {"library": str(FAULT_LAYER), "env": {"RETRACE_FAULT": "edit:color; }=color.grba; }"}}
    project = Project(tmp_path / "my project", ["Broken" if culprit == "backend" else GLES])
    project.settings.update(backends={"Broken": {"extends": GLES, **broken}}, lanes={"broken": broken})
    gl = square_trace()
    project.add(name, gl, **{"backend": {}, "library": {"env": broken["env"]}, "lane": {"lanes": ["broken"]}}[culprit])
    library = ["--library", FAULT_LAYER] if culprit == "library" else []
    commands = printed_commands(project.run_gtest(*library, status=1).output)

    Path("elsewhere").mkdir()
    assert f"differs is call {gl.last_call - 1} " in run_printed(commands["bisect"], status=1, cwd="elsewhere").stdout
    with FrameServer(*shlex.split(commands["serve"])[2:]) as server:
        assert server.image(1).getpixel((32, 32)) == GREEN != server.picture("golden").getpixel((32, 32))

    retrace("report", project.output, "-o", "report.html", status=None)
    report = html.unescape(Path("report.html").read_text())
    assert all(json.dumps(line)[1:-1] in report.replace("\\u0027", "'") for line in commands.values())


@pytest.mark.parametrize("case, differs", [("chess-garden", False), ("neon-racer", False), ("asteroid-belt", False),
                                           ("dungeon", False), ("falling-blocks", False), ("moon-lander", True)])
def test_sound_drivers_differ_only_where_their_goldens_do(case, differs):
    found = bisect(FIXTURES, None, "--case", case, "--good", GLES, "--bad", VULKAN, status=int(differs))
    assert found["status"] == ("differs" if differs else "same")
    assert "zink" in found["bad"]["renderer"] and "zink" not in found["good"]["renderer"]


def test_a_shadow_map_of_a_fixture_across_two_drivers():
    found = bisect(FIXTURES, "drop:2", "--case", "chess-garden", "--good", GLES, "--bad", VULKAN)
    assert found["output"].startswith("depth of framebuffer") and found["index"] == 2


@needs_corpus
def test_a_window_that_outlives_its_first_context():
    bisect(CORPUS / "cases.yaml", None, "--case", "glmark2-es2_jellyfish", "--good", GLES, "--bad", VULKAN,
           "--fast-forward", status=0)


@needs_corpus
@pytest.mark.parametrize("options, call", [(["--all-renders"], 66882), ([], 72801), (["--fast-forward"], 72801)])
def test_neverball(options, call):
    """The call is the first draw that runs with the texture bound: in frame 0, or in the first frame that is kept."""
    found = bisect(CORPUS / "gl4es" / "trace_cases.json", "tint_texture:54", "--case", "neverball", *options)
    assert (found["call"], found["function"], found["shaders"]) == (call, "glCallList", [])
