"""A window is as large as the window system said, and as what is drawn into it."""
import pytest

from support.shots import BLACK, BLUE, GREEN, RED, last_frame, paint, rgba, shoot
from support.trace_writer import GL
from support.window_systems import SYSTEMS, CglScript, EglScript, GlxScript, open_window, switch_to_new_window

EGL_WIDTH, EGL_HEIGHT, GLX_WIDTH, GLX_HEIGHT = 0x3057, 0x3056, 0x801D, 0x801E


def size_and_colors(gl, *options):
    shot = last_frame(gl, *options)
    return shot.picture.size, shot.colors


def frame(gl, color=GREEN, *swapped):
    gl.clear(*rgba(BLUE))
    paint(gl, color)
    return gl.swap(*swapped)


def offscreen(gl, width, height):
    framebuffer = gl.framebuffer(gl.texture(width, height))
    bind(gl, 0)
    return framebuffer


def bind(gl, framebuffer):
    gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)


@pytest.mark.parametrize("script", SYSTEMS)
def test_a_second_window_takes_the_viewport_that_stays(script):
    gl = open_window(script, 96, 48)
    frame(gl, RED)
    window = switch_to_new_window(gl)
    for _ in range(2):
        frame(gl, GREEN, *([] if script is CglScript else [window]))
    assert size_and_colors(gl) == ((96, 48), {GREEN})
    assert size_and_colors(gl, "--eglretrace-windows")[0] == (32, 32)


@pytest.mark.parametrize("draws", [False, True])
def test_a_smaller_second_window_may_be_cleared_before_its_viewport_is_set(draws):
    gl = open_window(EglScript, 96, 48)
    frame(gl, RED)
    gl.surface = switch_to_new_window(gl)
    gl.clear(*rgba(GREEN))
    if draws:
        gl.glViewport(0, 0, 20, 10)
        paint(gl, GREEN)
    gl.swap()
    assert size_and_colors(gl) == ((20, 10) if draws else (96, 48), {GREEN})


@pytest.mark.parametrize("clear_at", ["before binding", "after unbinding", "after its own viewport"])
@pytest.mark.parametrize("is_told", [False, True])
def test_a_viewport_that_is_meant_for_a_framebuffer_object_leaves_the_window_alone(clear_at, is_told):
    gl = GlxScript()
    context = gl.create_context()
    gl.enter_window(context, 96, 48) if is_told else gl.make_current(context)
    shadow = offscreen(gl, 64, 256)

    def clear(now):
        if now == clear_at:
            gl.clear(*rgba(BLUE))

    for _ in range(2):
        gl.glViewport(0, 0, 64, 256)
        clear("before binding")
        bind(gl, shadow)
        paint(gl, RED)
        bind(gl, 0)
        clear("after unbinding")
        gl.glViewport(0, 0, 96, 48)
        clear("after its own viewport")
        paint(gl, GREEN, -1, -1, 0, 1)
        gl.swap()
    assert size_and_colors(gl) == ((96, 48), {GREEN, BLUE})
    assert size_and_colors(gl, "--eglretrace-windows")[0] == (96, 256)


@pytest.mark.parametrize("draws", [False, True])
def test_the_viewport_of_a_resized_window_may_be_set_under_a_framebuffer_object(draws):
    gl = open_window(GlxScript, 40, 40)
    frame(gl, RED)
    bind(gl, offscreen(gl, 8, 8))
    gl.glViewport(0, 0, 100, 70)
    bind(gl, 0)
    paint(gl, GREEN) if draws else gl.clear(*rgba(GREEN))
    gl.swap()
    assert size_and_colors(gl) == ((100, 70), {GREEN})


def test_a_viewport_that_was_pushed_comes_back():
    gl = open_window(GlxScript, 48, 40)
    gl.glPushAttrib(GL.VIEWPORT_BIT)
    bind(gl, offscreen(gl, 128, 128))
    gl.glViewport(0, 0, 128, 128)
    paint(gl, RED)
    gl.glPopAttrib()
    bind(gl, 0)
    frame(gl)
    assert size_and_colors(gl) == ((48, 40), {GREEN})


def test_a_draw_that_is_only_compiled_sizes_nothing():
    gl = open_window(GlxScript, 48, 40)
    gl.glViewport(0, 0, 128, 128)
    gl.glNewList(1, GL.COMPILE)
    paint(gl, GREEN)
    gl.glEndList()
    gl.glViewport(0, 0, 48, 40)
    gl.glCallList(1)
    gl.swap()
    assert size_and_colors(gl) == ((48, 40), {GREEN})


def test_a_resized_window_keeps_its_bars_and_what_was_drawn_first_in_the_frame():
    gl = open_window(GlxScript, 40, 40)
    early = frame(gl, RED)
    cleared = gl.clear(*rgba(BLUE))
    gl.glViewport(0, 0, 90, 60)
    gl.glClear(GL.DEPTH_BUFFER_BIT)
    gl.glViewport(30, 0, 30, 60)
    paint(gl, GREEN)
    gl.swap()
    shot = last_frame(gl)
    assert (shot.picture.size, shot.stripes(3)) == ((90, 60), [BLUE, GREEN, BLUE])
    assert [shoot(gl, call=call).picture.size for call in (early, cleared)] == [(40, 40), (90, 60)]


def test_fast_forward_keeps_the_pixels_that_a_later_size_shows():
    gl = open_window(GlxScript, 40, 40)
    gl.clear(*rgba(RED))
    gl.swap()
    gl.glEnable(GL.SCISSOR_TEST)
    gl.clear(*rgba(BLUE))
    gl.swap()
    gl.glViewport(0, 0, 80, 40)
    paint(gl, GREEN)
    gl.swap()
    assert last_frame(gl).stripes(2) == [GREEN, RED]


@pytest.mark.parametrize("viewport", [(-40, -40, 200, 200), (0, 0, 1 << 20, 40)])
def test_a_viewport_that_no_resize_explains_leaves_the_window_alone(viewport):
    gl = open_window(GlxScript, 20, 12)
    gl.glViewport(*viewport)
    frame(gl)
    shot = last_frame(gl, quiet=False)
    assert (shot.picture.size, shot.colors) == ((20, 12), {GREEN})
    assert ["GL_MAX_VIEWPORT_DIMS" in each["text"] for each in shot.account["messages"]] == [True] * (viewport[2] > 200)


def test_a_blit_sizes_the_window():
    gl = open_window(GlxScript, 40, 40)
    gl.framebuffer(gl.texture(1, 1, bytes([*GREEN, 255])))
    gl.glBindFramebuffer(GL.DRAW_FRAMEBUFFER, 0)
    gl.glBlitFramebuffer(0, 0, 1, 1, 0, 50, 90, 0, GL.COLOR_BUFFER_BIT, GL.NEAREST)
    gl.swap()
    assert size_and_colors(gl) == ((90, 50), {GREEN})


def ask_egl(gl, width, height):
    for key, answer in ((EGL_WIDTH, width), (EGL_HEIGHT, height)):
        gl.system("eglQuerySurface", 1, gl.DISPLAY, gl.surface, key, [answer])


def ask_glx(gl, width, height):
    for key, answer in ((GLX_WIDTH, width), (GLX_HEIGHT, height)):
        gl.system("glXQueryDrawable", None, gl.DISPLAY, gl.WINDOW, key, [answer])


def tell_cgl(gl, width, height):
    gl.system("CGLSetParameter", 0, gl.context, 304, [width, height])


@pytest.mark.parametrize("script, ask", [(EglScript, ask_egl), (GlxScript, ask_glx), (CglScript, tell_cgl)])
@pytest.mark.parametrize("size, viewport, colors", [
    ((120, 80), (0, 0, 30, 30), {BLUE, GREEN}), ((40, 24), None, {GREEN}), ((40, 24), (0, 0, 80, 48), {GREEN})])
def test_the_size_that_the_window_system_gives_is_exact(script, ask, size, viewport, colors):
    gl = open_window(script)
    frame(gl, RED)
    ask(gl, *size)
    if viewport:
        gl.glViewport(*viewport)
    frame(gl)
    assert size_and_colors(gl) == (size, colors)


def test_a_window_may_grow_between_its_first_query_and_its_first_frame():
    gl = open_window(EglScript, 30, 30)
    ask_egl(gl, 30, 30)
    gl.glViewport(0, 0, 96, 108)
    frame(gl)
    assert size_and_colors(gl) == ((96, 108), {GREEN})


def test_a_fixed_size_wins():
    gl = open_window(EglScript, 96, 48)
    ask_egl(gl, 96, 48)
    frame(gl)
    assert size_and_colors(gl, "--size", "120x20") == ((120, 20), {GREEN, BLUE})


def test_by_eglretraces_rules_a_window_that_grows_starts_anew():
    gl = open_window(GlxScript, 40, 40)
    gl.clear(*rgba(RED))
    gl.glViewport(0, 0, 80, 40)
    gl.swap()
    assert size_and_colors(gl, "--eglretrace-windows") == ((80, 40), {BLACK})
