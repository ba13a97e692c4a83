"""Whatever was asked before, a render's picture is the one that `retrace replay --call` gives."""
import random
from pathlib import Path

import pytest
import yaml

from support.frame_server import FrameServer
from support.programs import CORPUS, SOURCE, needs_corpus, retrace
from support.project import pixels
from support.random_gl.renders import Renders
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript

FIXTURES = SOURCE / "fixtures"
FIXTURE_FILES = sorted({case.get("trace_archive", case["trace_file"])
                        for case in yaml.safe_load((FIXTURES / "cases.yaml").read_text())["cases"]})
CORPUS_TRACES = ["gl4es/fixtures/glxgears.tgz", "gl4es/fixtures/neverball.tgz",
                 "traces/gltrim-tests_render_to_texture.trace", "traces/glmark2-es2_shadow.trace"]


def disturb(server, renders, chance):
    """Asks something that draws another frame than the application's, and undoes it."""
    index = chance.choice(renders)["index"]
    kind, fields = chance.choice([("disable", {}), ("flat", {}), ("state", {"name": "blend.enabled", "value": True})])
    server.experiment(kind, index, status=None, **fields)
    server.request("GET", f"/api/renders/{chance.choice(renders)['index']}/image", status=None,
                   view=chance.choice(["drawn", "only", "highlight", "overdraw"]))
    server.undo()


def assert_right_answers(trace, *options, count=5, reruns="in place"):
    chance = random.Random(1)
    with FrameServer(trace, *options) as server:
        server.checked_frame()
        renders = [render for render in server.renders() if render["visible"]]
        asked = chance.sample(renders[:-1], min(count, len(renders)) - 1) + renders[-1:]
        expected = {}
        for render in asked:
            retrace("replay", trace, *options, "--call", render["call"], "-o", "replayed.png")
            expected[render["index"]] = pixels(Path("replayed.png"))
        for index in chance.sample(list(expected) * 2, len(expected) * 2):
            disturb(server, renders, chance)
            assert pixels(server.image(index)) == expected[index], f"render {index}"
        frame = server.get("frame")
        assert frame["reruns"] == reruns, frame["rerun_note"]
        return frame


@pytest.mark.parametrize("name", FIXTURE_FILES)
def test_a_fixture(name):
    assert_right_answers(FIXTURES / name, count=4)


@pytest.mark.parametrize("name", ["fireworks.tar.zst", "asteroid-belt.tar.zst", "moon-lander.trace"])
def test_a_fixture_on_vulkan(name):
    assert_right_answers(FIXTURES / name, "--backend", "DirectVulkan", count=2)


@needs_corpus
@pytest.mark.parametrize("name", CORPUS_TRACES)
def test_a_real_trace(name):
    assert_right_answers(CORPUS / name, count=3)


@pytest.mark.parametrize("seed", range(3))
def test_a_random_program(seed):
    assert_right_answers(Renders(seed).gl.save("random.trace"), "--full-replay")


def test_a_frame_that_spends_and_replaces_what_it_found():
    gl = GlScript(32, 32, api="core")
    program = gl.program(TEXTURE_FRAGMENT)
    texture = gl.texture(1, 1, bytes([255, 0, 0, 255]))
    gl.glFenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0, result=0x500)
    gl.clear()
    gl.swap()
    gl.glClientWaitSync(0x500, 0, 0, result=GL.ALREADY_SIGNALED)
    gl.glDeleteSync(0x500)
    gl.glEnable(GL.BLEND)
    gl.glBlendFunc(GL.ONE, GL.ONE)
    gl.quad(-1, -1, 0, 1)
    gl.glDeleteTextures(1, [texture])
    gl.texture(1, 1, bytes([0, 40, 0, 255]))
    gl.quad()
    gl.glDeleteProgram(program)
    gl.colored_quad((0, 0, 0.25, 1), 0, -1, 1, 1)
    gl.swap()
    assert assert_right_answers(gl.save("spends.trace"))["messages"] == []


def test_a_frame_that_cannot_be_taken_back_is_replayed_afresh():
    gl = GlScript(32, 32, api="core")
    gl.clear(1, 0, 0)
    gl.swap()
    gl.colored_quad((0, 1, 0, 1), -1, -1, 0, 1)
    gl.make_current(gl.create_context())
    gl.glViewport(0, 0, 32, 32)
    gl.colored_quad((0, 0, 1, 1), -1, -1, 1, 0)
    gl.swap()
    assert "eglCreateContext" in assert_right_answers(gl.save("contexts.trace"), reruns="fresh")["rerun_note"]


def test_a_window_that_is_never_cleared_shows_nothing_of_an_earlier_replay():
    gl = GlScript(64, 64, api="core")
    gl.colored_quad((1, 0, 0, 1), -1, -1, 0, 0)
    gl.colored_quad((0, 1, 0, 1))
    gl.swap()
    assert_right_answers(gl.save("uncleared.trace"), reruns="fresh")
