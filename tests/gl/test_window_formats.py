"""A window has the buffers that the trace shows it to have had."""
import json
from pathlib import Path

import pytest

from support.frame_server import FrameServer
from support.programs import retrace
from support.shots import BACKENDS, BLACK, GREEN, RED, WHITE, last_frame, paint, shoot, stripe
from support.system import mesa_version
from support.trace_writer import GL, Struct
from support.window_systems import BareScript, CglScript, GlxScript, WglScript, arb_attributes

# For alpha, depth and stencil.
GLX_KEYS = CGL_KEYS = (11, 12, 13)
EGL_KEYS, WGL_KEYS = (0x3021, 0x3025, 0x3026), (0x201B, 0x2022, 0x2023)
GLX_RED, EGL_RED, EGL_NONE = 8, 0x3024, 0x3038
ALL, NONE = (8, 24, 8), (0, 0, 0)


def pairs(keys, bits, with_zeros=True):
    return [number for pair in zip(keys, bits) if pair[1] or with_zeros for number in pair]


def descriptor(alpha, depth, stencil):
    members = [40, 1, 0x25, 0, 32, 8, 0, 8, 0, 8, 0, alpha, 0, 0, 0, 0, 0, 0, depth, stencil, 0, 0, 0, 0, 0, 0]
    return [Struct("PIXELFORMATDESCRIPTOR", {f"member{index}": each for index, each in enumerate(members)})]


def entered(gl, context):
    gl.enter_window(context)
    return gl


# Each of these opens a window with so many bits of alpha, depth and stencil, as some toolkit does.

def glx_visual(bits):
    gl = GlxScript()
    visual = gl.system("glXChooseVisual", gl.visual(), gl.DISPLAY, 0, [4, 5, *pairs(GLX_KEYS, bits, False), 0])
    return entered(gl, gl.system("glXCreateContext", gl.handle(), gl.DISPLAY, visual, None, 1))


def glx_config(bits):
    gl = GlxScript()
    return entered(gl, gl.create_context(gl.choose_config(GLX_RED, 8, *pairs(GLX_KEYS, bits, False))))


def glx_queries(bits):
    gl = GlxScript()
    for config, answers in ((gl.CONFIG, bits), (gl.handle(), ALL)):
        for key, answer in zip(GLX_KEYS, answers):
            gl.system("glXGetFBConfigAttrib", 0, gl.DISPLAY, config, key, [answer])
    return entered(gl, gl.create_context())


def glx_late_queries(bits):
    gl = GlxScript()
    visual = gl.system("glXChooseVisual", gl.visual(), gl.DISPLAY, 0, [4, 5, 0])
    entered(gl, gl.system("glXCreateContext", gl.handle(), gl.DISPLAY, visual, None, 1))
    for key, answer in zip(GLX_KEYS, bits):
        gl.system("glXGetConfig", 0, gl.DISPLAY, visual, key, [answer])
    return gl


def egl_window(gl, context_config=BareScript.CONFIG):
    gl.surface = gl.create_surface()
    gl.system("eglBindAPI", 1, 0x30A2)
    return entered(gl, gl.system("eglCreateContext", gl.handle(), gl.DISPLAY, context_config, None, None))


def egl_config(bits, context_config=BareScript.CONFIG):
    gl = BareScript()
    wanted = [EGL_RED, 8, *pairs(EGL_KEYS, bits, False), EGL_NONE]
    gl.system("eglChooseConfig", 1, gl.DISPLAY, wanted, [gl.CONFIG], 1, [1])
    return egl_window(gl, context_config)


def egl_config_of_the_surface_alone(bits):
    return egl_config(bits, None)


def egl_queries(bits, red=8):
    gl = BareScript()
    for key, answer in zip((EGL_RED, *EGL_KEYS), (red, *bits)):
        gl.system("eglGetConfigAttrib", 1, gl.DISPLAY, gl.CONFIG, key, [answer])
    return egl_window(gl)


def wgl_window(gl):
    gl.set_pixel_format(7)
    return entered(gl, gl.create_context())


def wgl_descriptor(bits):
    gl = WglScript()
    gl.system("wglChoosePixelFormat", 7, gl.DEVICE, descriptor(*bits))
    return wgl_window(gl)


def wgl_description(bits):
    gl = WglScript()
    gl.system("wglChoosePixelFormat", 7, gl.DEVICE, descriptor(*NONE))
    gl.system("wglDescribePixelFormat", 99, gl.DEVICE, 7, 40, descriptor(*bits))
    return wgl_window(gl)


def wgl_after_a_dummy_window_with_the_same_handle(bits):
    gl = WglScript()
    gl.system("wglSetPixelFormat", 1, gl.DEVICE, 1, descriptor(*ALL))
    gl.system("wglDeleteContext", 1, gl.enter_window(gl.create_context(), 10, 10))
    gl.system("wglChoosePixelFormatARB", 1, gl.DEVICE, [*pairs(WGL_KEYS, bits), 0], None, 1, [7], [1])
    return wgl_window(gl)


def cgl_attributes(bits):
    gl = CglScript()
    return entered(gl, gl.create_context(*pairs(CGL_KEYS, bits)))


def gl_integers(bits):
    gl = WglScript()
    entered(gl, gl.create_context())
    for name, answer in zip((GL.ALPHA_BITS, GL.DEPTH_BITS, GL.STENCIL_BITS), bits):
        gl.glGetIntegerv(name, [answer])
    return gl


def gl_attachments(bits):
    gl = GlxScript()
    entered(gl, gl.create_context())
    for buffer, name, answer in zip((GL.BACK_LEFT, GL.DEPTH, GL.STENCIL), ("ALPHA", "DEPTH", "STENCIL"), bits):
        size = getattr(GL, f"FRAMEBUFFER_ATTACHMENT_{name}_SIZE")
        gl.glGetFramebufferAttachmentParameteriv(GL.FRAMEBUFFER, buffer, size, [answer])
    return gl


def draw_buffer_tests(gl):
    """Three stripes. Each stays black if the window has alpha, depth or stencil."""
    gl.clear(0, 0, 0, 0)
    gl.glBlendFunc(GL.DST_ALPHA, GL.ZERO)
    gl.glDepthFunc(GL.NEVER)
    gl.glStencilFunc(GL.NEVER, 0, 0)
    for index, test in enumerate((GL.BLEND, GL.DEPTH_TEST, GL.STENCIL_TEST)):
        gl.glEnable(test)
        paint(gl, GREEN, *stripe(index, 3))
        gl.glDisable(test)
    gl.swap()
    return gl


def buffers_in(shot):
    return [color == BLACK for color in shot.stripes(3)]


@pytest.mark.parametrize("window", [
    glx_visual, glx_config, glx_queries, glx_late_queries, egl_config, egl_config_of_the_surface_alone, egl_queries,
    wgl_descriptor, wgl_description, wgl_after_a_dummy_window_with_the_same_handle, cgl_attributes, gl_integers,
    gl_attachments])
def test_alpha_depth_and_stencil_are_there_only_if_they_were(window):
    for bits in ((8, 0, 0), (0, 24, 8)):
        assert buffers_in(shoot(draw_buffer_tests(window(bits)))) == [each > 0 for each in bits]


@pytest.mark.parametrize("backend", BACKENDS)
def test_both_backends_follow_the_format_unless_eglretraces_rules_hold(backend):
    gl = draw_buffer_tests(draw_buffer_tests(glx_visual((0, 24, 0))))
    assert buffers_in(last_frame(gl, "--backend", backend)) == [False, True, False]
    assert buffers_in(shoot(gl, "--backend", backend, "--eglretrace-windows")) == [True] * 3


def test_depth_and_stencil_stay_where_no_test_reads_them():
    gl = glx_visual(NONE)
    shoot(gl, "--dump-attachments", f"{gl.last_call}:dump")
    window = json.loads(Path("dump/attachments.json").read_text())["attachments"]
    assert [each["format"] for each in window] == ["GL_RGB8", *["GL_DEPTH24_STENCIL8"] * 2]


def test_only_the_first_configuration_of_a_list_is_known_to_have_no_more_than_was_asked_for():
    gl = GlxScript()
    gl.system("glXChooseFBConfig", [gl.handle(), gl.CONFIG], gl.DISPLAY, 0, [GLX_RED, 8, 0], [2])
    assert buffers_in(shoot(draw_buffer_tests(entered(gl, gl.create_context())))) == [True] * 3


def test_answers_that_are_not_about_the_window_are_not_believed():
    gl = GlxScript()
    entered(gl, gl.create_context(attributes=arb_attributes((3, 3))))
    gl.glEnable(GL.DEPTH_TEST)
    gl.glGetIntegerv(GL.DEPTH_BITS, [0])  # An error in a core context.
    gl.framebuffer(gl.texture(4, 4))
    gl.glGetIntegerv(GL.SAMPLES, [4])
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    shoot(gl, "--dump-attachments", f"{gl.last_call}:dump")
    window = json.loads(Path("dump/attachments.json").read_text())["attachments"][:3]
    assert [each["format"] for each in window] == ["GL_RGBA8", *["GL_DEPTH24_STENCIL8"] * 2]
    assert window[0]["samples"] == 0


def test_a_second_context_of_which_less_is_known_keeps_the_windows_pixels():
    gl = glx_visual(NONE)
    paint(gl, RED, *stripe(0, 2))
    entered(gl, gl.create_context())
    paint(gl, GREEN, *stripe(1, 2))
    gl.swap()
    assert last_frame(gl).stripes(2) == [RED, GREEN]


def test_a_window_of_16_bits_rounds_its_colours():
    gl = egl_queries((0, 16, 0), red=5)
    gl.glDisable(GL.DITHER)
    paint(gl, (100, 100, 100))
    assert shoot(gl).colors == {(99, 101, 99)}


def test_samples_that_only_gl_tells_of_are_followed():
    gl = glx_visual(NONE)
    gl.glGetIntegerv(GL.SAMPLES, [4])
    gl.glRotatef(20, 0, 0, 1)
    paint(gl, WHITE, -0.5, -0.5, 0.5, 0.5)
    gl.swap()
    assert len(last_frame(gl).colors) > 2


@pytest.mark.parametrize("bits, attachments", [(NONE, ["color0"]), ((0, 24, 0), ["color0", "depth"])])
def test_serve_and_bisect_see_the_same_window(bits, attachments):
    trace = draw_buffer_tests(draw_buffer_tests(glx_visual(bits))).save("scene.trace")
    with FrameServer(trace) as server:
        assert [each["name"] for each in server.renders()[1]["attachments"]] == attachments
        assert [server.image(index).getpixel((5, 5)) for index in (3, 0, 1)] == [GREEN, BLACK, GREEN]
        assert server.get("frame")["reruns"] == "in place"
    retrace("bisect", trace, "--bad-env", "LP_NUM_THREADS=1")


@pytest.mark.skipif(mesa_version() >= (25, 0), reason="this Mesa has no sRGB pbuffers")
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("options", [[], ["--eglretrace-windows"]])
def test_our_blanking_does_not_keep_the_first_clear_from_being_encoded(backend, options):
    gl = GlxScript()
    gl.enter_window(gl.create_context(gl.choose_config(0x20B2, 1)), 96, 64)
    gl.glEnable(GL.FRAMEBUFFER_SRGB)
    clears = []
    for _ in range(2):
        clears.append(gl.clear(0, 0, 0.3))
        paint(gl, BLACK, *stripe(0, 2))
        gl.swap()
    assert last_frame(gl, "--backend", backend, *options).stripes(2) == [BLACK, (0, 0, 149)]
    assert shoot(gl, "--backend", backend, *options, call=clears[0]).colors == {(0, 0, 149)}
