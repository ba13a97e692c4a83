"""What a plan leaves out, what it says, and its cache."""
import os
from pathlib import Path

import pytest

from support.fast_forward import assert_same_picture, replay
from support.programs import CORPUS, needs_corpus
from support.trace_writer import GL, QUAD_VERTEX, TEXTURE_FRAGMENT, GlScript


def color(frame):
    return (frame % 5 / 4, frame % 3 / 2, 1, 0.5)


def cleared(gl):
    return lambda frame: (gl.clear(), gl.colored_quad(color(frame), -1, -1, 0, 0))


def shaders_and_uploads(gl):
    gl.texture(1, 1)

    def draw(frame):
        gl.clear()
        gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, 1, 1, 0, GL.RGBA, GL.UNSIGNED_BYTE, bytes([frame] * 4))
        gl.program(TEXTURE_FRAGMENT)
        gl.quad(0, 0, 1, 1)
    return draw


def post_processing(gl):
    """Nothing is cleared, and each pass finds the other's texture still bound."""
    textures = [gl.texture(32, 32) for _ in range(2)]
    framebuffers = [gl.framebuffer(texture) for texture in textures]
    program = gl.program(TEXTURE_FRAGMENT)

    def draw(frame):
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffers[0])
        gl.colored_quad(color(frame))
        gl.glUseProgram(program)
        for texture, framebuffer in zip(textures, (framebuffers[1], 0)):
            gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
            gl.glBindTexture(GL.TEXTURE_2D, texture)
            gl.quad()
    return draw


def display_lists(gl):
    gl.glNewList(1, GL.COMPILE)
    gl.glPushMatrix()
    gl.glScalef(0.5, 0.5, 1)
    gl.glBegin(GL.TRIANGLES)
    for corner in ((-1, -1), (1, -1), (0, 1)):
        gl.glColor3f(*corner, 1)
        gl.glVertex2f(*corner)
    gl.glEnd()
    gl.glPopMatrix()
    gl.glEndList()
    return lambda frame: (gl.clear(), gl.glLoadIdentity(), gl.glRotatef(frame * 9, 0, 0, 1), gl.glCallList(1))


def shadow_atlas(gl):
    """Each half is cleared and drawn on its own, with a depth test."""
    texture = gl.texture(32, 32)
    framebuffer = gl.framebuffer(texture, depth=(32, 32))
    program = gl.program(TEXTURE_FRAGMENT)

    def draw(frame):
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.glEnable(GL.DEPTH_TEST)
        gl.glEnable(GL.SCISSOR_TEST)
        for left in (0, 16):
            gl.glViewport(left, 0, 16, 32)
            gl.glScissor(left, 0, 16, 32)
            gl.clear()
            gl.colored_quad(color(frame), -1, -1, 0, 0)
        gl.glDisable(GL.SCISSOR_TEST)
        gl.glDisable(GL.DEPTH_TEST)
        gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
        gl.glViewport(0, 0, 32, 32)
        gl.glUseProgram(program)
        gl.quad()
    return draw


def chain_of_levels(gl):
    """Each level is drawn from the one above it, by shaders that the preprocessor has a say in."""
    texture = gl.texture(32, 32, bytes(4096))
    gl.glGenerateMipmap(GL.TEXTURE_2D)
    gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.NEAREST_MIPMAP_NEAREST)
    framebuffer = gl.framebuffer(texture)
    program = gl.program("""#define TAKE(at) (at)
        uniform sampler2D image; uniform float level; in vec2 uv; out vec4 result;
        void main() {
        #ifdef CUT
            discard;
        #endif
            result = textureLod(image, TAKE(uv), level); }""", QUAD_VERTEX.replace("1.0);", "1.f);"))

    def draw(frame):
        for level in range(4):
            gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer if level < 3 else 0)
            if level < 3:
                gl.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, level)
            gl.glViewport(0, 0, 32 >> level % 3, 32 >> level % 3)
            if level == 0:
                gl.colored_quad(color(frame))
                continue
            gl.glUseProgram(program)
            gl.glUniform1f(gl.location(program, "level"), level - 1)
            gl.quad()
    return draw


def trails(gl):
    gl.clear()
    gl.glEnable(GL.BLEND)
    gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)
    return lambda frame: gl.colored_quad(color(frame))


def record(scene, frames=6, path="a.trace"):
    gl = GlScript(32, 32, "compat")
    draw = scene(gl)
    swaps = []
    for frame in range(frames):
        draw(frame)
        swaps.append(gl.swap())
    gl.save(path)
    return swaps


def plans():
    return sorted(Path(os.environ["RETRACE_CACHE_DIR"]).rglob("*.plan"))


# Of a dead frame only the calls that make or bind objects run: here vertex arrays, buffers, framebuffers and shaders.
@pytest.mark.parametrize("scene, calls_of_a_dead_frame", [
    (cleared, 2), (shaders_and_uploads, 7), (post_processing, 9), (display_lists, 0), (shadow_atlas, 8),
    (chain_of_levels, 15)])
def test_dead_frames_are_left_out(scene, calls_of_a_dead_frame):
    record(scene, 4, "short.trace")
    record(scene, 14)
    short, _ = replay("short.trace")
    account, _ = assert_same_picture("a.trace")
    assert account["calls_run"] - short["calls_run"] == 10 * calls_of_a_dead_frame
    assert account["explanation"] == ["No render of an earlier frame reaches the picture."]


def test_the_explanation_names_what_keeps_frames_alive():
    swaps = record(trails)
    account, _ = assert_same_picture("a.trace")
    [line] = account["explanation"]
    assert line.startswith("the window's colour keeps 6 renders of earlier frames (calls ")
    assert f" to {swaps[-2] - 1})" in line and f"call {swaps[-1]} can read it" in line
    assert " It is 32x32 pixels. That costs about " in line
    assert line.endswith(f"Call {swaps[-1] - 1} does not count as overwriting it: blending is on.")


def test_any_call_can_be_the_target():
    swaps = record(post_processing)
    for call in range(swaps[3] + 9, swaps[4] + 1, 7):
        assert assert_same_picture("a.trace", "--call", call)[0]["fast_forwarded"]


def test_the_window_behind_a_framebuffer_object():
    gl = GlScript(32, 32)
    gl.clear(1, 0, 0)
    gl.swap()
    gl.framebuffer(gl.texture(32, 32))
    gl.clear(0, 0, 1)
    gl.swap()
    gl.save("a.trace")
    assert assert_same_picture("a.trace")[1].getpixel((0, 0)) == (0, 0, 255)
    assert assert_same_picture("a.trace", "--snapshot-from", "window")[1].getpixel((0, 0)) == (255, 0, 0)


@needs_corpus
def test_a_shader_and_a_program_may_have_one_name():
    account, picture = assert_same_picture(CORPUS / "fidelity/overlapping-names.trace")
    assert account["explanation"] == ["No render of an earlier frame reaches the picture."]
    assert (0, 255, 0) in {colour for _, colour in picture.getcolors()}


def test_calls_that_return_out_of_order():
    gl = GlScript(32, 32)
    gl.clear(0, 1, 0)
    gl.swap()
    late = gl.enter("glClearColor", {"red": 0.0, "green": 0.0, "blue": 1.0, "alpha": 1.0})
    gl.glClearColor(1, 0, 0, 1)
    gl.leave(late)
    gl.glClear(GL.COLOR_BUFFER_BIT)
    gl.swap()
    assert assert_same_picture(gl.save("a.trace"))[1].getpixel((0, 0)) == (0, 0, 255)


def test_a_plan_is_shared_by_copies_and_backends_and_by_nothing_else():
    swaps = record(cleared)
    replay("a.trace")
    [plan] = plans()
    identity = plan.stat().st_ino
    Path("b.trace").write_bytes(Path("a.trace").read_bytes())
    replay("b.trace", "--backend", "DirectVulkan")
    assert plans() == [plan] and plan.stat().st_ino == identity
    for count, options in enumerate([("--call", swaps[2]), ("--size", "8x8"), ("--snapshot-from", "window")], 2):
        replay("a.trace", *options)
        assert len(plans()) == count


def test_a_trace_that_changes_in_place_gets_a_new_plan():
    record(cleared)
    before = Path("a.trace").stat()
    replay("a.trace")
    record(trails)
    os.utime("a.trace", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_same_picture("a.trace")
    assert len(plans()) == 2


@pytest.mark.parametrize("damage", [lambda text: b"", lambda text: text[:50],
                                    lambda text: text[:40] + text[40:].replace(b"1", b"0")])
def test_a_damaged_plan_is_made_anew(damage):
    record(trails)
    _, expected = replay("a.trace")
    [plan] = plans()
    sound = plan.read_bytes()
    plan.write_bytes(damage(sound))
    assert replay("a.trace")[1] == expected and plan.read_bytes() == sound
