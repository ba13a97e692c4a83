"""The frame server looks into display lists, and at the state of fixed function."""
import pytest

from support.frame_server import FrameServer
from support.programs import CORPUS, needs_corpus
from support.scenes_with_lists import scene_with_lists
from support.shots import BLUE, GREEN, RED
from support.trace_writer import GL, GlScript, floats


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    gl, textures = scene_with_lists()
    with FrameServer(gl.save(tmp_path_factory.mktemp("lists") / "lists.trace")) as server:
        yield server, textures


def test_the_calls_of_a_list_and_of_those_that_it_calls(lists):
    server, _ = lists
    listed = server.get("renders/1/calls")["list"]
    assert [(each["function"], each["depth"], each["draw"]) for each in listed] == [
        ("glPushMatrix", 0, None), ("glBindTexture", 0, None), ("glDrawArrays", 0, 0), ("glTranslatef", 0, None),
        ("glCallList", 0, None), ("glBindTexture", 1, None), ("glBegin", 1, 1), *[("glVertex2f", 1, None)] * 4,
        ("glEnd", 1, None), ("glPopMatrix", 0, None)]
    assert "list" not in server.get("renders/0/calls")


def test_each_draw_of_a_list_has_its_own_state(lists):
    server, textures = lists
    for draw, (color, shift) in enumerate([(RED, 0), (GREEN, 1)]):
        state = server.get("renders/1/state", draw=draw)
        assert [each["texture"] for each in state["textures"]] == [textures[color]]
        assert state["fixed_function"]["matrices"]["modelview"][12] == shift
        assert server.picture("renders/1/textures/0/image", draw=draw).getpixel((0, 0)) == color
    assert [each["summary"][:8] for each in state["list_draws"]] == ["glDrawAr", "glBegin("]
    assert "the list has 2" in server.get("renders/1/state", draw=2, status=404)["error"]
    server.get("renders/0/state", draw=1, status=404)

    picture = server.image(1)
    assert [picture.getpixel((x, 8)) for x in (8, 56)] == [RED, GREEN]
    assert server.get("frame")["reruns"] == "in place", "looking into the list left nothing behind"


def test_lists_by_base_and_offset_and_one_that_runs_as_it_is_compiled(lists):
    server, textures = lists
    for render, color in (2, GREEN), (3, BLUE):
        assert server.get(f"renders/{render}/state")["textures"][0]["texture"] == textures[color]


def test_lights_materials_environments_planes_alpha_and_fog():
    gl = GlScript(api="compat")
    for capability in GL.LIGHTING, GL.LIGHT2, GL.TEXTURE_2D, GL.CLIP_PLANE1, GL.ALPHA_TEST, GL.FOG, GL.TEXTURE_GEN_T:
        gl.glEnable(capability)
    gl.glLightfv(GL.LIGHT2, GL.DIFFUSE, [0.5, 0.25, 0, 1])
    gl.glMaterialf(GL.BACK, GL.SHININESS, 12)
    gl.glTexEnvi(GL.TEXTURE_ENV, GL.TEXTURE_ENV_MODE, GL.COMBINE)
    gl.glTexEnvi(GL.TEXTURE_ENV, GL.COMBINE_RGB, GL.ADD_SIGNED)
    gl.glTexGeni(GL.T, GL.TEXTURE_GEN_MODE, GL.SPHERE_MAP)
    gl.glClipPlane(GL.CLIP_PLANE1, [1, 0, 0, 2])
    gl.glAlphaFunc(GL.GREATER, 0.5)
    gl.glFogi(GL.FOG_MODE, GL.EXP2)
    gl.glMatrixMode(GL.PROJECTION)
    gl.glScalef(2, 1, 1)
    gl.glRectf(0, 0, 1, 1)
    gl.swap()
    with FrameServer(gl.save("fixed.trace")) as server:
        state = server.get("renders/0/state")["fixed_function"]
    assert state["matrices"]["projection"][0] == 2 and state["lighting"]["enabled"]
    assert state["light_2"]["diffuse"] == [0.5, 0.25, 0, 1] and "light_0" not in state
    assert (state["front_material"]["shininess"], state["back_material"]["shininess"]) == (0, 12)
    unit = state["texture_environment_0"]
    assert (unit["mode"], unit["combine_rgb"], unit["gen_t_mode"]) == ("GL_COMBINE", "GL_ADD_SIGNED", "GL_SPHERE_MAP")
    assert state["clip_planes"] == {"enabled": True, "plane_1": [1, 0, 0, 2]}
    assert state["alpha_test"] == {"enabled": True, "func": "GL_GREATER", "ref": 0.5}
    assert state["fog"]["mode"] == "GL_EXP2"


@pytest.mark.parametrize("format_, texel, color", [
    (GL.RGBA8, bytes([0, 255, 51, 0]), (0, 255, 51)), (GL.RGB32F, floats(1, 0, 1), (255, 0, 255)),
    (GL.RG16F, b"\x00\x3c\x00\x34", (255, 64, 0)), (GL.R16I, b"\x64\x00", (100, 0, 0))])
def test_a_buffer_texture_is_shown_in_rows(format_, texel, color):
    gl = GlScript(api="core")
    gl.program("uniform samplerBuffer t; out vec4 c; void main() { c = texelFetch(t, 0); }")
    buffer = gl.buffer(GL.TEXTURE_BUFFER, bytes(32 + 257 * len(texel)) + texel + bytes(64))
    gl.glBindTexture(GL.TEXTURE_BUFFER, gl.gen("Textures"))
    gl.glTexBufferRange(GL.TEXTURE_BUFFER, format_, buffer, 32, 258 * len(texel))
    gl.quad()
    gl.swap()
    with FrameServer(gl.save("buffer.trace")) as server:
        assert server.get("renders/0/state")["fixed_function"] == {}
        picture = server.picture("renders/0/textures/0/image")
    assert picture.size == (256, 2) and picture.getpixel((1, 1)) == color and len(picture.getcolors()) == 2


@needs_corpus
def test_the_textures_of_neverballs_lists():
    with FrameServer(CORPUS / "gl4es" / "fixtures" / "neverball.tgz", "--call", 78750, "--full-replay") as server:
        textures = {render: [each["texture"] for each in server.get(f"renders/{render}/state")["textures"]]
                    for render in (361, 362, 381)}
    assert textures[362] == [61] and textures[361] and textures[381]
