"""Which buffer of which window a frame shows, and where frames end."""
import shutil

import pytest

from support.frame_server import FrameServer
from support.programs import retrace
from support.project import Project, square_picture
from support.shots import BACKENDS, BLACK, BLUE, GREEN, RED, WHITE, last_frame, paint, shoot, stripe
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript, Pointer
from support.window_systems import (SYSTEMS, CglScript, EglScript, GlxScript, WglScript, open_window,
                                    switch_to_new_window)

OLD_RULES = "--eglretrace-windows"
SWAPS = {GlxScript: "glXSwapBuffers", EglScript: "eglSwapBuffers", WglScript: "wglSwapBuffers",
         CglScript: "CGLFlushDrawable"}


def fill(gl, color):
    gl.clear()
    paint(gl, color)


def call_of(shot):
    return shot.account["picture"]["call"]


@pytest.mark.parametrize("script", SYSTEMS)
def test_a_swap_that_never_returned_ends_no_frame(script):
    gl = open_window(script)
    fill(gl, GREEN)
    whole = gl.swap()
    gl.glViewport(0, 0, 90, 90)
    fill(gl, RED)
    unfinished = gl.enter(SWAPS[script], {"first": gl.DISPLAY})
    shot = last_frame(gl)
    assert (call_of(shot), shot.picture.size, shot.colors) == (whole, (64, 64), {GREEN})
    assert call_of(last_frame(gl, OLD_RULES)) == unfinished
    assert shoot(gl, call=unfinished).colors == {RED}


def test_a_loader_without_a_surface_may_flush_before_the_first_swap():
    gl = GlScript()
    gl.thread = 1
    gl.egl("eglMakeCurrent", dpy=gl.DISPLAY, draw=None, read=None, ctx=gl.create_context(share=gl.context))
    texture = gl.texture(1, 1, bytes([*GREEN, 255]))
    gl.glFlush()
    gl.glFinish()
    gl.egl("eglSwapBuffers", 0, dpy=gl.DISPLAY, surface=None)
    gl.egl("eglReleaseThread")
    gl.thread = 0
    gl.program(TEXTURE_FRAGMENT)
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.quad()
    gl.swap()
    assert last_frame(gl).colors == {GREEN}


def test_the_planner_survives_a_target_in_a_context_without_a_surface():
    gl = GlScript()
    gl.swap()
    gl.egl("eglMakeCurrent", dpy=gl.DISPLAY, draw=None, read=None, ctx=gl.context)
    gl.glFlush()
    full, fast = (retrace("replay", gl.save("script.trace"), "--call", gl.last_call, "-o", "out.png", way, status=1)
                  for way in ("--full-replay", "--fast-forward"))
    assert "crash" not in fast.stderr
    assert fast.stderr == full.stderr


def copy_sub_buffer(gl, *box):
    gl.system("glXCopySubBufferMESA", None, gl.DISPLAY, gl.WINDOW, *box)


def post_sub_buffer(gl, *box):
    gl.system("eglPostSubBufferNV", 1, gl.DISPLAY, gl.surface, *box)


def swap_region(gl, *box):
    gl.system("eglSwapBuffersRegion2NOK", 1, gl.DISPLAY, gl.surface, 1, list(box))


@pytest.mark.parametrize("script, show, backend", [
    (GlxScript, copy_sub_buffer, BACKENDS[0]), (GlxScript, copy_sub_buffer, BACKENDS[1]),
    (EglScript, post_sub_buffer, BACKENDS[0]), (EglScript, swap_region, BACKENDS[0])])
def test_showing_a_part_ends_a_frame_and_leaves_the_rest_of_the_screen(script, show, backend):
    gl = open_window(script, 60, 40)
    fill(gl, WHITE)
    gl.swap()
    fill(gl, RED)
    swap = gl.swap()
    for left, color in ((20, GREEN), (40, BLUE)):
        fill(gl, color)
        show(gl, left, 0, 20, 30)
    shot = last_frame(gl, "--backend", backend)
    assert (call_of(shot), shot.stripes(3)) == (gl.last_call, [RED, GREEN, BLUE])
    assert shot.picture.getpixel((50, 5)) == RED
    assert call_of(last_frame(gl, OLD_RULES)) == swap


def test_frames_that_are_copied_whole_are_left_out_like_any_others():
    gl = open_window(GlxScript)
    for color in (RED, RED, GREEN):
        fill(gl, color)
        copy_sub_buffer(gl, 0, 0, 64, 64)
    shot = last_frame(gl)
    assert shot.colors == {GREEN} and shot.account["calls_left_out"] >= 6


@pytest.mark.parametrize("script", [GlxScript, WglScript, CglScript])
def test_a_swap_shows_its_own_window(script):
    gl = open_window(script, 48, 40)
    first = {GlxScript: GlxScript.WINDOW, WglScript: WglScript.DEVICE, CglScript: gl.context}[script]
    fill(gl, GREEN)
    if script is CglScript:
        gl.make_current(gl.create_context())
    else:
        switch_to_new_window(gl)
    gl.glViewport(0, 0, 64, 64)
    fill(gl, RED)
    gl.framebuffer(gl.texture(4, 4, bytes([*BLUE, 255]) * 16))
    gl.swap(first)
    shot = last_frame(gl)
    assert (shot.picture.size, shot.colors) == ((48, 40), {GREEN})
    assert last_frame(gl, OLD_RULES).colors == {BLUE}


def test_a_swap_may_name_the_current_window_by_another_handle():
    gl = open_window(WglScript)
    fill(gl, GREEN)
    gl.swap(Pointer(0xdd))
    assert last_frame(gl).colors == {GREEN}


def test_a_swap_may_name_the_x_window_of_a_glx_window():
    gl = GlxScript()
    context = gl.create_context()
    for window, color in ((1, GREEN), (2, RED)):
        glx_window = gl.system("glXCreateWindow", 10 + window, gl.DISPLAY, gl.CONFIG, window, None)
        gl.enter_window(context, drawable=glx_window)
        fill(gl, color)
    gl.swap(1)
    assert last_frame(gl).colors == {GREEN}


def draw_in_front(gl, how):
    """Fills the middle stripe of the front buffer, and turns to the back again. Returns the draw."""
    if how == "push":
        gl.glPushAttrib(GL.COLOR_BUFFER_BIT)
    gl.glNamedFramebufferDrawBuffer(0, GL.FRONT_LEFT) if how == "named" else gl.glDrawBuffer(GL.FRONT)
    if how == "make current":
        gl.make_current(None)
        gl.make_current(gl.context)
    draw = paint(gl, RED, *stripe(1, 3))
    gl.glFlush()
    gl.glPopAttrib() if how == "push" else gl.glDrawBuffer(GL.BACK)
    return draw


@pytest.mark.parametrize("script, how, backend", [
    (GlxScript, "plain", BACKENDS[0]), (GlxScript, "plain", BACKENDS[1]), (WglScript, "push", BACKENDS[0]),
    (GlxScript, "named", BACKENDS[0]), (CglScript, "make current", BACKENDS[0])])
def test_a_draw_to_the_front_buffer_lands_on_the_frame_before(script, how, backend):
    gl = open_window(script)
    fill(gl, BLUE)
    gl.swap()
    fill(gl, GREEN)
    draw = draw_in_front(gl, how)
    paint(gl, WHITE, *stripe(2, 3))
    gl.swap()
    assert last_frame(gl, "--backend", backend).stripes(3) == [GREEN, GREEN, WHITE]
    assert last_frame(gl, "--backend", backend, "--call", draw).stripes(3) == [BLUE, RED, BLUE]
    assert shoot(gl, OLD_RULES).stripes(3) == [GREEN, RED, WHITE]


def test_front_and_back_have_one_depth_buffer():
    gl = open_window(GlxScript)
    gl.clear()
    gl.glEnable(GL.DEPTH_TEST)
    paint(gl, GREEN, *stripe(0, 3))
    gl.glDrawBuffer(GL.FRONT)
    draw = paint(gl, RED, -1, -1, 1 / 3, 1)
    gl.glDrawBuffer(GL.BACK)
    paint(gl, BLUE)
    gl.swap()
    assert last_frame(gl, "--call", draw).stripes(3) == [BLACK, RED, BLACK]
    assert last_frame(gl).stripes(3) == [GREEN, BLACK, BLUE]


@pytest.mark.parametrize("by_swap", [False, True])
def test_the_front_buffer_can_be_read_while_the_back_is_drawn(by_swap):
    gl = open_window(GlxScript)
    gl.glDrawBuffer(GL.BACK if by_swap else GL.FRONT_AND_BACK)
    fill(gl, GREEN)
    gl.swap() if by_swap else gl.glDrawBuffer(GL.BACK)
    fill(gl, RED)
    gl.glReadBuffer(GL.FRONT)
    gl.glCopyPixels(0, 0, 32, 64, GL.COLOR)
    gl.swap()
    assert last_frame(gl).stripes(2) == [GREEN, RED]


def test_a_single_buffered_window_has_only_a_front_even_if_it_is_swapped():
    gl = GlxScript()
    gl.enter_window(gl.create_context(gl.choose_config(5, 0)))
    fill(gl, GREEN)
    gl.glDrawBuffer(GL.FRONT)
    paint(gl, RED, *stripe(1, 2))
    gl.swap()
    assert last_frame(gl).stripes(2) == [GREEN, RED]


def test_serve_shows_the_buffer_that_each_render_went_to():
    gl = open_window(GlxScript)
    fill(gl, BLUE)
    gl.swap()
    fill(gl, GREEN)
    draw_in_front(gl, "plain")
    paint(gl, WHITE, *stripe(2, 3))
    gl.swap()
    with FrameServer(gl.save("front.trace")) as server:
        middles_and_lefts = [[server.image(index).getpixel((x, 5)) for x in (32, 5)] for index in (3, 2, 1)]
        assert middles_and_lefts == [[GREEN, GREEN], [RED, BLUE], [GREEN, GREEN]]


def test_the_dialect_or_a_key_chooses_the_rules():
    gl = open_window(GlxScript)
    gl.clear()
    gl.glDrawBuffer(GL.FRONT)
    paint(gl, RED, -0.5, -0.5, 0.5, 0.5)
    swap = gl.swap()
    project = Project("project")
    project.add("ours", gl, square_picture(BLACK), target_call=swap)
    project.add("theirs", gl, RED, target_call=swap, eglretrace_windows=True)
    project.run()

    mobilegl = Project("mobilegl")
    del mobilegl.settings["version"]
    fixtures = mobilegl.paint("fixtures/front.png", RED).parent
    shutil.make_archive(fixtures / "front", "gztar", project.folder, "ours.trace")
    mobilegl.add("front", picture=None, trace_archive="front.tar.gz", trace_file="ours.trace", target_call=swap,
                 width=64, height=64, split=False)
    mobilegl.run()
