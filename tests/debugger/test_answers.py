"""What the frame server says about a frame whose right answers are known."""
from pathlib import Path

import pytest

from support.frame_server import FrameServer
from support.trace_writer import COLOR_FRAGMENT, GL, TEXTURE_FRAGMENT, GlScript

RED, GREEN, BLUE, BLACK, MAGENTA = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 0, 255)
CLEAR_TEXTURE, CLEAR, WIDE, NARROW, TEXTURED, HIDDEN = range(6)


def scene(api):
    """Three frames. Left to right, the last shows red, green over red, and a texture that was cleared to blue. One
    more draw lies behind the red."""
    gl = GlScript(64, 64, api=api)
    gl.picture = gl.texture(8, 8)
    gl.glTexImage2D(GL.TEXTURE_2D, 1, GL.RGBA8, 4, 4, 0, GL.RGBA, GL.UNSIGNED_BYTE, bytes([*GREEN, 255]) * 16)
    gl.target = gl.framebuffer(gl.picture, gl.texture(8, 8))
    gl.textured = gl.program(TEXTURE_FRAGMENT)
    gl.swaps = []
    for narrow in [(0, 0, 1, 1), (1, 1, 0, 1), (0, 1, 0, 1)]:
        gl.glBindFramebuffer(GL.FRAMEBUFFER, gl.target)
        gl.calls = [gl.clear(0, 0, 1)]
        gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
        gl.calls.append(gl.clear())
        gl.glEnable(GL.DEPTH_TEST)
        gl.glEnable(GL.STENCIL_TEST)
        gl.glStencilOp(GL.KEEP, GL.KEEP, GL.INCR)
        gl.glPushDebugGroup(GL.DEBUG_SOURCE_APPLICATION, 0, -1, "scene")
        gl.calls.append(gl.colored_quad((1, 0, 0, 1), -1, -1, 0.25, 1, depth=0.5))
        gl.glPushDebugGroup(GL.DEBUG_SOURCE_APPLICATION, 0, -1, "detail")
        gl.calls.append(gl.colored_quad(narrow, -0.25, -1, 0.25, 1))
        gl.glPopDebugGroup()
        gl.glPopDebugGroup()
        gl.glUseProgram(gl.textured)
        gl.glBindTexture(GL.TEXTURE_2D, gl.picture)
        gl.calls.append(gl.quad(0.5, -1, 1, 1))
        gl.calls.append(gl.colored_quad((1, 1, 1, 1), -1, -1, -0.5, 1, depth=0.75))
        gl.swaps.append(gl.swap())
    return gl


def across(picture):
    return [picture.getpixel((x, 32)) for x in (8, 32, 56)]


@pytest.fixture(scope="module", params=["core-DirectGLES", "es3-DirectGLES", "compat-DirectVulkan"])
def running(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    api, backend = request.param.split("-")
    gl = scene(api)
    with FrameServer(gl.save(folder / "scene.trace"), "--backend", backend,
                     env={"RETRACE_CACHE_DIR": str(folder / "cache")}) as started:
        started.gl, started.backend = gl, backend
        yield started


@pytest.fixture
def server(running):
    yield running
    running.undo()
    assert across(running.image(HIDDEN)) == [RED, GREEN, BLUE]
    assert running.get("frame")["rerun_note"] == ""


def test_the_frame_and_its_renders(server):
    frame, renders = server.get("frame"), server.renders()
    assert (frame["frame"], frame["frames"], frame["last_call"]) == (2, 3, server.gl.swaps[2])
    assert (frame["first_call"], frame["target_render"], frame["case"]) == (server.gl.swaps[1] + 1, HIDDEN, None)
    assert frame["fast_forwarded"] and frame["backend"] == server.backend
    assert [(render["index"], render["call"]) for render in renders] == list(enumerate(server.gl.calls))
    assert [render["function"] for render in renders] == ["glClear"] * 2 + ["glDrawArrays"] * 4
    assert [render["groups"] for render in renders] == [[], [], ["scene"], ["scene", "detail"], [], []]
    assert [render["target"] for render in renders] == [0, 1, 1, 1, 1, 1]
    assert renders[CLEAR_TEXTURE]["framebuffer"] == server.gl.target
    assert renders[TEXTURED]["program"] == server.gl.textured
    assert [each["name"] for each in renders[CLEAR_TEXTURE]["attachments"]] == ["color0", "color1"]
    assert [each["name"] for each in renders[CLEAR]["attachments"]] == ["color0", "depth", "stencil"]


def test_a_render_has_the_calls_since_the_one_before(server):
    calls = server.get(f"renders/{TEXTURED}/calls")["calls"]
    assert [call["call"] for call in calls] == list(range(server.gl.calls[NARROW] + 1, server.gl.calls[TEXTURED] + 1))
    assert [(each["name"], each["value"]) for each in calls[-1]["arguments"]][1:] == [("first", "0"), ("count", "4")]


def test_each_attachment_after_each_render(server):
    assert across(server.image(NARROW)) == [RED, GREEN, BLACK]
    assert across(server.image(CLEAR)) == [BLACK] * 3
    assert across(server.image(WIDE)) == [RED, RED, BLACK]
    assert server.image(CLEAR_TEXTURE, attachment="color1").getcolors() == [(64, BLUE)]
    depths = [pixel[0] for pixel in across(server.image(NARROW, attachment="depth"))]
    assert depths == pytest.approx([191, 128, 255], abs=1)
    assert [pixel[0] for pixel in across(server.image(NARROW, attachment="stencil"))] == [1, 2, 0]
    assert [pixel[0] for pixel in across(server.image(NARROW, attachment="stencil", stretch=1))] == [127, 255, 0]


def test_the_views(server):
    assert across(server.image(HIDDEN, view="only", selected=NARROW)) == [BLACK, GREEN, BLACK]
    assert across(server.image(HIDDEN, view="only", selected=f"{WIDE},{TEXTURED}-{HIDDEN}")) == [RED, RED, BLUE]
    assert across(server.image(HIDDEN, view="highlight", selected=NARROW)) == [RED, MAGENTA, BLUE]
    assert across(server.image(HIDDEN, view="highlight")) == [RED, GREEN, BLUE]
    once, twice = (30, 70, 200), (30, 170, 70)
    assert across(server.image(NARROW, view="overdraw")) == [once, twice, BLACK]


def test_the_history_of_a_pixel(server):
    changes = server.get(f"renders/{WIDE}/pixel", x=32, y=5)["changes"]
    assert [(each["index"], tuple(each["before"][:3]), tuple(each["after"][:3])) for each in changes[-2:]] == [
        (WIDE, BLACK, RED), (NARROW, RED, GREEN)]
    changes = server.get(f"renders/{WIDE}/pixel", x=8, y=5, attachment="depth")["changes"]
    assert (changes[-1]["index"], changes[-1]["after"]) == (WIDE, [pytest.approx(0.75)])


def test_the_state_of_a_draw(server):
    state = server.get(f"renders/{NARROW}/state")
    assert [(each["name"], each["type"], each["value"]) for each in state["uniforms"]] == [
        ("color", "GL_FLOAT_VEC4", [0, 1, 0, 1])]
    assert [(each["name"], each["size"], each["type"]) for each in state["inputs"]] == [("position", 3, "GL_FLOAT")]
    pipeline = {name: field["value"] for name, field in state["pipeline"].items()}
    assert pipeline.items() >= {"depth.enabled": True, "depth.func": "GL_LESS", "blend.enabled": False,
                                "cull.enabled": False, "stencil.enabled": True}.items()
    assert pipeline["scissor.box"] == [0, 0, 64, 64]


def test_a_bound_texture_and_its_levels(server):
    [texture] = server.get(f"renders/{TEXTURED}/state")["textures"]
    assert (texture["unit"], texture["texture"], texture["min_filter"]) == (0, server.gl.picture, "GL_NEAREST")
    assert [(level["width"], level["format"]) for level in texture["levels"]] == [(8, "GL_RGBA8"), (4, "GL_RGBA8")]
    route = f"renders/{TEXTURED}/textures/0/image"
    assert server.picture(route).getcolors() == [(64, BLUE)]
    assert server.picture(route, level=1).getcolors() == [(16, GREEN)]


ETC2_WHITE = bytes([0xFF, 0xFF, 0xFF, 0, 0, 0, 0, 0])


@pytest.mark.parametrize("api", ["es3", "compat"])
def test_textures_that_cannot_be_drawn_to(api):
    gl = GlScript(16, 16, api=api)
    gl.program(TEXTURE_FRAGMENT)
    gl.swap()
    gl.texture(1, 2)
    gl.glPixelStorei(GL.UNPACK_ALIGNMENT, 1)
    gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.LUMINANCE, 1, 2, 0, GL.LUMINANCE, GL.UNSIGNED_BYTE, bytes([10, 200]))
    gl.quad()
    gl.texture(4, 4)
    gl.glCompressedTexImage2D(GL.TEXTURE_2D, 0, GL.COMPRESSED_RGB8_ETC2, 4, 4, 0, 8, ETC2_WHITE)
    gl.quad(-1, -1, 0, 1)
    gl.swap()
    with FrameServer(gl.save("formats.trace")) as server:
        before = server.image(1).tobytes()
        assert [pixel[0] for pixel in server.picture("renders/0/textures/0/image").getdata()] == [200, 10]
        assert server.picture("renders/1/textures/0/image").getcolors() == [(16, (255, 255, 255))]
        assert server.image(1).tobytes() == before and server.get("frame")["rerun_note"] == ""


def test_shaders_and_their_ir(server):
    shaders = server.get(f"renders/{NARROW}/shaders")["shaders"]
    assert [shader["stage"] for shader in shaders] == ["vertex", "fragment"]
    assert shaders[1]["source"].endswith(COLOR_FRAGMENT)
    text = "\n".join(listing["text"] for listing in server.get(f"renders/{NARROW}/ir")["listings"])
    assert "MESA_SHADER_FRAGMENT" in text
    assert ("OpEntryPoint Fragment" in text) == (server.backend == "DirectVulkan")
    assert not list(Path(f"/proc/{server.process.pid}/cwd").glob("*.spv"))


def test_metrics(server):
    metrics = {metric["name"]: metric for metric in server.get("metrics")["metrics"]}
    assert metrics["samples"]["values"][WIDE:] == [40 * 64, 16 * 64, 16 * 64, 0]
    assert metrics["samples"]["fallback"] == (server.gl.api == "es3")
    assert metrics["primitives"]["values"] == [0, 0, 2, 2, 2, 2]
    assert len(metrics["time"]["values"]) == 6 and sum(metrics["time"]["values"]) > 0


def test_switching_a_draw_off(server):
    server.experiment("disable", WIDE)
    assert across(server.image(HIDDEN)) == [(255, 255, 255), GREEN, BLUE]
    assert across(server.image(HIDDEN, experiments=0)) == [RED, GREEN, BLUE]


def test_a_uniform_and_a_state_change_only_their_render(server):
    server.experiment("uniform", WIDE, name="color", value=[1, 1, 0, 1])
    first, second = server.experiment("state", NARROW, name="depth.func", value="GL_NEVER")["experiments"]
    assert across(server.image(HIDDEN)) == [(255, 255, 0), (255, 255, 0), BLUE]
    assert server.get(f"renders/{NARROW}/state")["pipeline"]["depth.func"]["value"] == "GL_NEVER"
    assert server.undo(first["id"])["experiments"] == [second]
    assert across(server.image(HIDDEN)) == [RED, RED, BLUE]


def test_a_flat_shader(server):
    server.experiment("flat", WIDE, TEXTURED)
    left, middle, right = across(server.image(HIDDEN))
    assert left == right and left not in (RED, BLUE, BLACK) and middle == GREEN


def test_an_edited_shader_keeps_its_uniforms(server):
    source = server.get(f"renders/{WIDE}/shaders")["shaders"][1]["source"]
    server.experiment("shader", WIDE, stage="fragment", source=source.replace("= color", "= color.brga"))
    assert across(server.image(HIDDEN)) == [GREEN, BLUE, BLUE]
    assert [shader["edited"] for shader in server.get(f"renders/{NARROW}/shaders")["shaders"]] == [False, True]
    refusal = server.experiment("shader", WIDE, stage="fragment", source=source.replace("= color", "= colour"),
                                status=422)
    assert "`colour' undeclared" in refusal["error"]
    assert len(server.get("experiments")["experiments"]) == 1


def test_stepping_to_another_frame_undoes_experiments(server):
    server.experiment("disable", WIDE)
    assert server.post("frame", {"frame": 0})["last_call"] == server.gl.swaps[0]
    assert across(server.image(HIDDEN)) == [RED, BLUE, BLUE]
    assert "no frame 3" in server.post("frame", {"frame": 3}, status=404)["error"]
    assert across(server.image(HIDDEN)) == [RED, BLUE, BLUE]
    assert server.post("frame", {"call": server.gl.calls[NARROW] + 1})["target_render"] == NARROW


@pytest.mark.parametrize("route, parameters, status, cause", [
    ("renders/6/image", {}, 404, "there is no render 6: the frame has 6"),
    ("renders/2/image", {"attachment": "color3"}, 404, "color3"),
    ("renders/2/image", {"view": "upside"}, 400, "overdraw"),
    ("renders/2/image", {"view": "only", "selected": "1-x"}, 400, "`selected` must be a whole number"),
    ("renders/2/image", {"view": "only", "selected": ""}, 400, "`selected`"),
    ("renders/2/pixel", {"x": 64, "y": 0}, 404, "no pixel 64, 0"),
    ("renders/2/pixel", {"x": 1}, 400, "`y`"),
    ("renders/4/textures/5/image", {}, 404, "unit 5"),
    ("renders/4/textures/0/image", {"level": 7}, 404, "level 7"),
    ("golden", {}, 404, "no golden"),
    ("nothing", {}, 404, "no such route"),
])
def test_a_question_without_an_answer(server, route, parameters, status, cause):
    assert cause in server.get(route, status=status, **parameters)["error"]


@pytest.mark.parametrize("body, cause", [
    (b"{", "JSON object"),
    ({"kind": "wobble", "renders": [2]}, "disable"),
    ({"kind": "disable", "renders": [9]}, "no render 9"),
    ({"kind": "disable"}, "`renders`"),
    ({"kind": "uniform", "renders": [2], "name": "tint", "value": 1}, "no uniform 'tint'"),
    ({"kind": "uniform", "renders": [2], "name": "color", "value": [1]}, "takes 4 values"),
    ({"kind": "state", "renders": [2], "name": "depth.func", "value": "GL_BLEND"}, "GL_LEQUAL"),
    ({"kind": "state", "renders": [2], "name": "depth.fun", "value": 1}, "no state 'depth.fun'"),
    ({"kind": "shader", "renders": [2], "stage": "geometry", "source": ""}, "no stage 'geometry'"),
])
def test_an_experiment_that_cannot_be_used_is_not_kept(server, body, cause):
    assert cause in server.post("experiments", body, status=400)["error"]
    assert server.get("experiments") == {"experiments": []}
