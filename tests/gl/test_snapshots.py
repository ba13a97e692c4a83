"""Which picture a call has, of any kind of target, and that taking it changes nothing."""
import json
from pathlib import Path

import pytest

from support.fault_layer import replay
from support.project import Project, pixels, square_picture
from support.shots import BACKENDS, BLACK, BLUE, GREEN, RED, WHITE, complaint, paint, rgba, shoot, stripe
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript


def target(gl, internal_format, point=GL.COLOR_ATTACHMENT0, samples=0):
    """Binds a 64x64 framebuffer with one renderbuffer."""
    renderbuffer = gl.gen("Renderbuffers")
    gl.glBindRenderbuffer(GL.RENDERBUFFER, renderbuffer)
    gl.glRenderbufferStorageMultisample(GL.RENDERBUFFER, samples, internal_format, 64, 64)
    framebuffer = gl.framebuffer()
    gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, point, GL.RENDERBUFFER, renderbuffer)
    return framebuffer


def test_the_top_row_comes_first():
    gl = GlScript()
    gl.colored_quad(rgba(GREEN), -1, 0, 1, 1)
    picture = shoot(gl).picture
    assert (picture.getpixel((0, 0)), picture.getpixel((0, 63))) == (GREEN, BLACK)


@pytest.mark.parametrize("api", ["es3", "core"])
@pytest.mark.parametrize("internal_format, function, values, color", [
    (GL.RGBA16F, "fv", [0.2, 7, -1, 1], (51, 255, 0)), (GL.RGBA32F, "fv", [0.2, 7, float("nan"), 1], (51, 255, 0)),
    (GL.R11F_G11F_B10F, "fv", [0.25, 1, 0, 1], (64, 255, 0)), (GL.RGB10_A2, "fv", [0.2, 1, 0, 1], (51, 255, 0)),
    (GL.RG16, "fv", [0.2, 1, 1, 1], (51, 255, 0)), (GL.RG16_SNORM, "fv", [0.2, -1, 1, 1], (51, 0, 0)),
    (GL.RG8_SNORM, "fv", [1, -1, 1, 1], (255, 0, 0)), (GL.RGBA32I, "iv", [51, 999, -5, 1], (51, 255, 0)),
    (GL.RG16UI, "uiv", [51, 999, 0, 1], (51, 255, 0))])
def test_float_signed_and_integer_targets(api, internal_format, function, values, color):
    gl = GlScript(api=api)
    target(gl, internal_format)
    getattr(gl, "glClearBuffer" + function)(GL.COLOR, 0, values)
    assert shoot(gl).colors == {color}


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("api, internal_format, samples", [
    ("es3", GL.DEPTH_COMPONENT16, 0), ("es3", GL.DEPTH_COMPONENT24, 0), ("core", GL.DEPTH_COMPONENT32F, 0),
    ("core", GL.DEPTH24_STENCIL8, 4)])
def test_a_depth_only_target_is_grey(backend, api, internal_format, samples):
    gl = GlScript(api=api)
    target(gl, internal_format, GL.DEPTH_ATTACHMENT, samples)
    gl.glEnable(GL.DEPTH_TEST)
    gl.clear()
    gl.colored_quad(rgba(RED), *stripe(0, 2), depth=-0.6)
    assert shoot(gl, "--backend", backend).stripes(2) == [(51, 51, 51), WHITE]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("api", ["es3", "core"])
def test_samples_are_resolved_whatever_the_state(backend, api):
    gl = GlScript(api=api)
    target(gl, GL.RGBA8, samples=4)
    gl.clear()
    gl.colored_quad(rgba(WHITE), -1, -1, 1 / 64, 1)  # Half of column 32.
    gl.glScissor(0, 0, 1, 1)
    gl.glEnable(GL.SCISSOR_TEST)
    gl.glEnable(GL.RASTERIZER_DISCARD)
    picture = shoot(gl, "--backend", backend).picture
    assert [picture.getpixel((x, 9))[0] // 2 for x in (31, 33)] == [127, 0]
    assert picture.getpixel((32, 9))[0] in (127, 128)


def test_a_texture_of_es_2_whose_size_cannot_be_asked_for():
    gl = GlScript(api="es2")
    gl.framebuffer(gl.texture(20, 10))
    gl.clear(*rgba(GREEN))
    shot = shoot(gl, "--env", "MESA_GLES_VERSION_OVERRIDE=2.0")
    assert (shot.account["driver"]["api"], shot.picture.size, shot.colors) == ("OpenGL ES 2.0", (20, 10), {GREEN})


def test_the_first_draw_buffer_is_shown_and_not_the_read_framebuffer():
    gl = GlScript(api="core")
    gl.framebuffer(gl.texture(4, 4, bytes([*RED, 255] * 16)), gl.texture(4, 4, bytes([*GREEN, 255] * 16)))
    gl.glDrawBuffer(GL.COLOR_ATTACHMENT1)
    gl.glBindFramebuffer(GL.READ_FRAMEBUFFER, 0)
    assert shoot(gl).colors == {GREEN}


def test_a_framebuffer_that_is_bound_at_the_swap_gives_way_to_snapshot_from_window():
    gl = GlScript()
    gl.colored_quad(rgba(RED), -0.5, -0.5, 0.5, 0.5)
    gl.framebuffer(gl.texture(64, 64))
    gl.clear()
    gl.colored_quad(rgba(BLUE), -0.5, -0.5, 0.5, 0.5)
    gl.swap()
    project = Project("project")
    project.add("bound", gl, BLUE)
    project.add("window", gl, RED, snapshot_from="window")
    project.run()


def test_a_single_buffered_trace_ends_its_frames_with_a_flush():
    gl = GlScript(api="compat")
    gl.glDrawBuffer(GL.FRONT)
    paint(gl, GREEN, -0.5, -0.5, 0.5, 0.5)
    flush = gl.glFlush()
    paint(gl, RED)
    assert replay(gl.save("single.trace"))["picture"]["call"] == flush
    assert pixels(Path("out.png")) == pixels(square_picture(GREEN))


@pytest.mark.parametrize("prepare, cause", [
    (lambda gl: gl.framebuffer(), "nothing is attached"), (lambda gl: gl.make_current(None), "no context is current"),
    (lambda gl: gl.egl("eglMakeCurrent", dpy=gl.DISPLAY, draw=None, read=None, ctx=gl.context), "has no window"),
    (lambda gl: target(gl, GL.DEPTH_COMPONENT16), "the framebuffer is incomplete")])
def test_a_call_without_a_picture_says_why(prepare, cause):
    gl = GlScript()
    prepare(gl)
    message = complaint(gl)
    assert "there is no picture" in message and cause in message


def test_nothing_of_ours_runs_in_glbegin_or_enters_a_list():
    gl = GlScript(api="compat")
    gl.glPixelTransferf(GL.GREEN_SCALE, 0)  # A picture sets it aside, with a call that a list would hold.
    gl.glNewList(1, GL.COMPILE)
    in_list = gl.glColor3ub(*GREEN)
    gl.glEndList()
    gl.glCallList(1)
    gl.glBegin(GL.TRIANGLE_STRIP)
    in_begin = [gl.glVertex2f(x, y) for x, y in ((-1, -1), (1, -1), (-1, 1), (1, 1))][1]
    gl.glEnd()
    account = replay(gl.save("busy.trace"), "--lane", "verify", "--call", in_list, "--call", in_begin,
                     output="{call}.png")
    assert account["messages"] == []
    assert [pixels(Path(f"{call}.png"))[1][:3] for call in (in_list, in_begin)] == [bytes(BLACK), bytes(GREEN)]


@pytest.mark.parametrize("look", ["--call", "--dump-attachments"])
def test_a_look_in_the_middle_leaves_the_state_as_it_was(look):
    gl = GlScript(api="compat")
    target(gl, GL.RGBA8, samples=4)
    gl.clear(*rgba(BLUE))
    multisampled = gl.last_call
    shown = gl.texture(2, 1)
    gl.framebuffer(gl.texture(2, 2, bytes([*RED, 255] * 4)), gl.texture(2, 2, bytes([*GREEN, 255] * 4)))
    gl.glReadBuffer(GL.COLOR_ATTACHMENT1)
    gl.glBindTexture(GL.TEXTURE_2D, shown)
    buffer = gl.buffer(GL.PIXEL_PACK_BUFFER, bytes(8))
    gl.glPixelStorei(GL.PACK_SKIP_PIXELS, 1)
    gl.glPixelStorei(GL.PACK_INVERT_MESA, 1)
    middle = gl.glPixelTransferf(GL.BLUE_BIAS, 0.2)
    assert shoot(gl).colors == {RED}
    gl.glReadPixels(0, 0, 1, 1, GL.RGBA, GL.UNSIGNED_BYTE, 0)
    gl.glPixelTransferf(GL.BLUE_BIAS, 0)
    gl.glBindBuffer(GL.PIXEL_UNPACK_BUFFER, buffer)
    gl.glTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 2, 1, GL.RGBA, GL.UNSIGNED_BYTE, 0)
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.program(TEXTURE_FRAGMENT)
    last = gl.quad()
    options = ["--call", multisampled, "--call", middle] if look == "--call" else [look, f"{middle}:dump"]
    account = replay(gl.save("state.trace"), "--lane", "verify", *options, "--call", last, output="{call}.png")
    assert account["messages"] == []
    assert pixels(Path(f"{last}.png"))[1][:64 * 3] == bytes(BLACK * 32 + (0, 255, 51) * 32)


def test_a_dump_holds_every_context_and_hashes_the_unconverted_values():
    def dump(level):
        gl = GlScript(api="core")
        floats = target(gl, GL.RGBA32F)
        gl.glClearBufferfv(GL.COLOR, 0, [level] * 4)
        gl.glDeleteFramebuffers(1, [target(gl, GL.RGBA8)])
        gl.make_current(gl.create_context(), gl.create_surface(8, 4, pbuffer=True))
        depth = target(gl, GL.DEPTH24_STENCIL8, GL.DEPTH_STENCIL_ATTACHMENT, samples=4)
        shoot(gl, "--dump-attachments", f"{gl.clear()}:dump")
        entries = json.loads(Path("dump/attachments.json").read_text())["attachments"]
        assert all(Path("dump", entry["file"]).exists() for entry in entries)
        found = {(each["context"], each["framebuffer"], each["attachment"]): each for each in entries}
        assert set(found) == {(1, floats, "color0"), (2, depth, "depth"), (2, depth, "stencil"),
                              *((context, 0, name) for context in (1, 2) for name in ("color0", "depth", "stencil"))}
        assert (found[2, 0, "color0"]["width"], found[2, depth, "depth"]["samples"]) == (8, 4)
        return {key: entry["sha256"] for key, entry in found.items()}, (1, floats, "color0")

    (first, key), (second, _) = dump(2), dump(3)  # Both are white in a PNG.
    assert [each for each in first if first[each] != second[each]] == [key]
