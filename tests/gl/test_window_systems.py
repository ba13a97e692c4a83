"""GLX, EGL, WGL and CGL on EGL: contexts, share groups, threads, and the window's size, samples and colour space."""
import json
from pathlib import Path

import pytest
from PIL import Image

from support.programs import retrace
from support.project import Project, square_picture
from support.shots import BACKENDS, BLACK, BLUE, GREEN, RED, WHITE, complaint, paint, rgba, shoot, stripe
from support.system import mesa_version
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript, Pointer
from support.window_systems import BareScript, CglScript, GlxScript, WglScript, arb_attributes

GLX_SAMPLE_BUFFERS, GLX_SAMPLES, GLX_SRGB, GLX_VISUAL_ID = 100000, 100001, 0x20B2, 0x800B
WGL_SAMPLES, WGL_SRGB = 0x2042, 0x20A9
EGL_SAMPLES, EGL_NONE = 0x3031, 0x3038
CGL_SAMPLES, CGL_PROFILE = 56, 99


@pytest.mark.parametrize("script, create, api", [
    (GlxScript, {}, "compatibility"), (WglScript, {}, "compatibility"),
    (GlxScript, {"attributes": arb_attributes((3, 0))}, "compatibility"),
    (GlxScript, {"attributes": arb_attributes((3, 2))}, "core"),
    (WglScript, {"attributes": arb_attributes((3, 3))}, "core"),
    (WglScript, {"attributes": arb_attributes((3, 3), 2)}, "compatibility"),
    (GlxScript, {"attributes": arb_attributes((2, 0), 4)}, "ES"),
    (CglScript, [], "compatibility"), (CglScript, [CGL_PROFILE, 0x3200], "core"),
    (CglScript, [CGL_PROFILE, 0x4100], "core")])
def test_each_window_system_gets_the_context_that_it_asked_for(script, create, api):
    gl = script("es3" if api == "ES" else "core")
    gl.enter_window(gl.create_context(*create) if script is CglScript else gl.create_context(**create), 48, 40)
    gl.colored_quad(rgba(GREEN))
    gl.swap()
    shot = shoot(gl)
    assert (shot.picture.size, shot.colors) == ((48, 40), {GREEN})
    real = shot.account["driver"]["api"]
    assert ("ES" if "ES" in real else "core" if "core" in real else "compatibility") == api


def test_an_egl_context_without_a_version_is_es_1():
    if mesa_version() >= (25, 0):
        pytest.skip("Debian builds this Mesa without OpenGL ES 1")
    gl = BareScript()
    context = gl.system("eglCreateContext", gl.handle(), gl.DISPLAY, gl.CONFIG, None, None)
    gl.enter_window(context, surface=gl.handle())
    gl.glClearColorx(0, 1 << 16, 0, 0)
    gl.glClear(GL.COLOR_BUFFER_BIT)
    shot = shoot(gl)
    assert shot.colors == {GREEN} and shot.account["driver"]["api"] == "OpenGL ES 1.1"


def test_an_egl_context_that_was_made_unseen_is_es():
    gl = BareScript("es3")
    gl.enter_window(gl.handle(), surface=gl.handle())
    gl.colored_quad(rgba(GREEN))
    shot = shoot(gl)
    assert shot.colors == {GREEN} and "ES" in shot.account["driver"]["api"]


def test_a_context_that_the_driver_lacks_is_named():
    gl = GlxScript()
    gl.make_current(gl.create_context(attributes=arb_attributes((9, 1))))
    assert f"call {gl.last_call} (glXMakeCurrent): the trace needs an OpenGL 9.1 core context" in complaint(gl)


def test_a_make_current_that_failed_is_skipped():
    gl = GlxScript()
    gl.enter_window(gl.create_context())
    gl.glColor3ub(*GREEN)
    gl.make_current(gl.create_context(), succeeds=False)
    gl.glRectf(-1, -1, 1, 1)
    assert shoot(gl).colors == {GREEN}


def test_a_call_without_a_context_does_nothing_and_says_so():
    gl = GlxScript()
    early = gl.glClear(GL.COLOR_BUFFER_BIT)
    gl.enter_window(gl.create_context())
    paint(gl, GREEN)
    assert shoot(gl, quiet=False).messages("warning") == [(early, "no context is current, so the call does nothing")]


def draw_texture(gl, texture, *bounds):
    gl.program(TEXTURE_FRAGMENT)
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.quad(*bounds)


def test_wgl_shares_lists_after_creation():
    gl = WglScript()
    first, second = gl.create_context(), gl.create_context()
    gl.enter_window(first)
    texture = gl.texture(1, 1, bytes([*GREEN, 255]))
    gl.system("wglShareLists", 1, first, second)
    gl.enter_window(second)
    draw_texture(gl, texture)
    assert shoot(gl).colors == {GREEN}


def test_one_name_means_two_objects_in_two_share_groups():
    gl = GlScript()
    for context, color in ((gl.context, RED), (other := gl.create_context(), GREEN)):
        gl.make_current(context)
        gl.glGenTextures(2, [7, 9] if color == RED else [9, 7])
        gl.glBindTexture(GL.TEXTURE_2D, 7)
        gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA, 1, 1, 0, GL.RGBA, GL.UNSIGNED_BYTE, bytes([*color, 255]))
    for index, context in enumerate([gl.context, other]):
        gl.make_current(context)
        draw_texture(gl, 7, *stripe(index, 2))
    assert shoot(gl).stripes(2) == [RED, GREEN]


def test_container_objects_belong_to_their_context():
    gl = GlScript()
    textures = [gl.texture(64, 64), gl.texture(64, 64)]
    contexts = [gl.context, gl.create_context(share=gl.context)]
    for context, texture, names in zip(contexts, textures, ([50, 51], [51, 50])):
        gl.make_current(context)
        gl.glGenFramebuffers(2, names)
        gl.glBindFramebuffer(GL.FRAMEBUFFER, 50)
        gl.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0)
    for context, color in zip(contexts, (RED, GREEN)):
        gl.make_current(context)
        gl.glBindFramebuffer(GL.FRAMEBUFFER, 50)
        gl.clear(*rgba(color))
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    for index, texture in enumerate(textures):
        draw_texture(gl, texture, *stripe(index, 2))
    assert shoot(gl).stripes(2) == [RED, GREEN]


def test_shared_objects_outlive_the_context_that_made_them():
    gl = GlScript()
    texture = gl.texture(1, 1, bytes([*GREEN, 255]))
    heir = gl.create_context(share=gl.context)
    gl.make_current(None)
    gl.egl("eglDestroyContext", dpy=gl.DISPLAY, ctx=gl.context)
    gl.make_current(heir)
    draw_texture(gl, texture)
    assert shoot(gl).colors == {GREEN}


def two_threads(reach=0.5):
    """Thread 0 draws a red square. Thread 1, whose context was made current later, has set green."""
    gl = GlxScript()
    for gl.thread, color in enumerate([RED, GREEN]):
        gl.enter_window(gl.create_context(), drawable=gl.WINDOW + gl.thread)
        gl.glColor3ub(*color)
    gl.thread = 0
    gl.glRectf(-reach, -reach, reach, reach)
    gl.swap()
    return gl


@pytest.mark.parametrize("options, color", [([], RED), (["--single-thread"], GREEN)])
def test_each_thread_keeps_its_context(options, color):
    assert shoot(two_threads(), *options).colors == {BLACK, color}


def test_a_golden_that_shows_another_threads_context_fails_even_if_it_is_flat():
    project = Project("project")
    for name, color in (("faithful", RED), ("singlethreaded", GREEN), ("wrong", BLUE)):
        project.add(name, two_threads(), color)
    project.add("flat", two_threads(reach=1), Image.new("RGB", square_picture().size, GREEN))
    project.run(status=1)
    assert [project.result(name)["status"] for name in project.cases] == ["pass", "fail", "fail", "fail"]


def test_no_second_replay_excuses_a_picture_from_the_last_chosen_context():
    gl = two_threads()
    gl.thread = 1
    gl.swap(gl.WINDOW + 1)  # Its window is empty, and holds the square only if the threads are mixed up.
    assert shoot(gl, "--single-thread").picture == square_picture(GREEN)
    project = Project("project")
    project.add("mixed-up", gl, GREEN)
    project.run(status=1)
    result = project.result("mixed-up")
    assert result["status"] == "fail" and "--singlethread" not in result["message"]


def test_a_thread_without_a_context_may_swap():
    gl = WglScript()
    gl.enter_window(gl.create_context())
    paint(gl, RED, -0.5, -0.5, 0.5, 0.5)
    gl.thread = 1
    gl.swap()
    project = Project("project")
    project.add("presented", gl, RED)
    project.run()
    project.run("--fast-forward")


def test_a_target_that_finishes_after_a_later_call():
    gl = GlxScript()
    gl.enter_window(gl.create_context())
    gl.glClearColor(*rgba(GREEN))
    target = gl.enter("glClear", {"mask": int(GL.COLOR_BUFFER_BIT)})
    gl.glFlush(thread=1)
    gl.leave(target)
    gl.clear(*rgba(RED))
    assert shoot(gl, call=target, quiet=False).colors == {GREEN}


@pytest.mark.parametrize("grow, size", [
    (lambda gl: None, (32, 32)),
    (lambda gl: gl.glViewport(10, 20, 90, 50), (100, 70)),
    (lambda gl: (gl.glViewport(0, 0, 90, 40), gl.glViewport(0, 0, 50, 60)), (90, 60)),
    (lambda gl: gl.glViewportIndexedf(0, 0, 0, 90, 50), (90, 50)),
    (lambda gl: gl.glViewportIndexedf(0, 0, -2.3, 90, 1000.3), (90, 998)),
    (lambda gl: gl.glViewportIndexedf(1, 0, 0, 90, 50), (32, 32)),
    (lambda gl: gl.glViewportArrayv(0, 2, [0, 0, 90, 50, 0, 0, 200, 200]), (90, 50)),
    (lambda gl: (gl.framebuffer(gl.texture(99, 99)), gl.glViewport(0, 0, 99, 99),
                 gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)), (32, 32)),
    (lambda gl: (gl.framebuffer(gl.texture(8, 8)), gl.glBindFramebuffer(GL.DRAW_FRAMEBUFFER, 0),
                 gl.glBlitFramebuffer(0, 0, 8, 8, 0, 50, 90, 0, GL.COLOR_BUFFER_BIT, GL.NEAREST)), (90, 50))])
def test_by_eglretraces_rules_the_window_grows_with_viewport_0_and_with_blits(grow, size):
    gl = GlxScript()
    gl.make_current(gl.create_context())
    grow(gl)
    gl.glEnable(GL.SCISSOR_TEST)
    gl.clear(*rgba(GREEN))
    shot = shoot(gl, "--eglretrace-windows")
    assert (shot.picture.size, shot.colors) == (size, {GREEN})


@pytest.mark.parametrize("size, picture_size", [((20, 10), (20, 10)), ((0, 0), (1, 1))])
def test_a_pbuffer_keeps_its_size(size, picture_size):
    gl = GlScript(*size, pbuffer=True)
    gl.glViewport(0, 0, 100, 100)
    gl.clear(*rgba(GREEN))
    assert shoot(gl).picture.size == picture_size


@pytest.mark.parametrize("options", [[], ["--eglretrace-windows"]])
def test_a_window_past_the_limit_is_refused(options):
    gl = GlxScript()
    gl.make_current(gl.create_context())
    gl.glViewport(0, 0, 1 << 20, 64)
    paint(gl, RED)
    assert "a window of 1048576x64 is past the limit" in complaint(gl, *options)


def test_a_new_window_is_black_whatever_its_memory_held_and_the_state_stays():
    gl = GlScript(api="compat")
    gl.glClearColor(1, 1, 0, 1)
    gl.glColorMask(False, True, True, True)
    gl.glScissor(0, 0, 50, 100)
    gl.glEnable(GL.SCISSOR_TEST)
    gl.glViewport(0, 0, 100, 100)
    gl.glClear(GL.COLOR_BUFFER_BIT)
    assert shoot(gl, "--env", "MALLOC_PERTURB_=85").stripes(2) == [GREEN, BLACK]


def test_a_wgl_pbuffer_becomes_a_texture():
    gl = WglScript()
    context = gl.enter_window(gl.create_context())
    pbuffer = gl.system("wglCreatePbufferARB", gl.handle(), gl.DEVICE, 1, 8, 8, [0])
    gl.make_current(context, gl.system("wglGetPbufferDCARB", gl.handle(), pbuffer))
    gl.clear(*rgba(GREEN))
    gl.make_current(context)
    texture = gl.texture(1, 1)
    gl.system("wglBindTexImageARB", 1, pbuffer, 0x2083)
    draw_texture(gl, texture)
    assert shoot(gl).colors == {GREEN}


# Each of these makes a window whose configuration has an attribute at a value, in one of the ways that applications do.

def glx_by_attribute(key, value):
    gl = GlxScript()
    gl.enter_window(gl.create_context(gl.choose_config(11, 8, key, value)))
    return gl


def glx_by_visual(key, value):
    gl = GlxScript()
    visual = gl.system("glXChooseVisual", gl.visual(), gl.DISPLAY, 0, [4, 5, 11, 8, key, value, 0])
    gl.enter_window(gl.system("glXCreateContext", gl.handle(), gl.DISPLAY, visual, None, 1))
    return gl


def glx_by_query(key, value):
    gl = GlxScript()
    other, config = gl.system("glXGetFBConfigs", [gl.handle(), gl.handle()], gl.DISPLAY, 0, [2])
    for each, answer in ((config, value), (other, 0 if value else 4)):
        gl.system("glXGetFBConfigAttrib", 0, gl.DISPLAY, each, key, [answer])
    gl.enter_window(gl.create_context(config))
    return gl


def glx_by_visual_id(key, value):
    gl = GlxScript()
    gl.system("glXGetFBConfigAttrib", 0, gl.DISPLAY, gl.choose_config(key, value), GLX_VISUAL_ID, [0x55])
    gl.enter_window(gl.system("glXCreateContext", gl.handle(), gl.DISPLAY, gl.visual(0x55), None, 1))
    return gl


def wgl_by_attribute(key, value):
    gl = WglScript()
    gl.system("wglChoosePixelFormatARB", 1, gl.DEVICE, [key, value, 0], None, 1, [17], [1])
    gl.set_pixel_format(17, device=Pointer(0xdd))  # Another handle of the same window.
    gl.enter_window(gl.create_context())
    return gl


def wgl_by_query(key, value):
    gl = WglScript()
    gl.system("wglGetPixelFormatAttribivARB", 1, gl.DEVICE, 17, 0, 2, [0x2015, key], [8, value])
    gl.set_pixel_format(17)
    gl.enter_window(gl.create_context())
    return gl


def egl_window(gl, config, context_config, attributes=()):
    gl.surface = gl.system("eglCreateWindowSurface", gl.handle(), gl.DISPLAY, config, 1, [*attributes, EGL_NONE])
    gl.system("eglBindAPI", 1, 0x30A2)
    gl.enter_window(gl.system("eglCreateContext", gl.handle(), gl.DISPLAY, context_config, None, None))
    return gl


def egl_by_attribute(key, value, context_config=GlScript.CONFIG):
    gl = BareScript()
    gl.system("eglChooseConfig", 1, gl.DISPLAY, [key, value, EGL_NONE], [gl.CONFIG], 1, [1])
    return egl_window(gl, gl.CONFIG, context_config)


def egl_without_context_config(key, value):
    return egl_by_attribute(key, value, None)


def egl_by_query(key, value):
    gl = BareScript()
    gl.system("eglGetConfigAttrib", 1, gl.DISPLAY, gl.CONFIG, key, [value])
    return egl_window(gl, gl.CONFIG, gl.CONFIG)


def egl_by_color_space(key, value):
    gl = BareScript()
    return egl_window(gl, gl.CONFIG, gl.CONFIG, [key, 0x3089 if value else 0x308A])


def cgl_by_attribute(key, value):
    gl = CglScript()
    gl.enter_window(gl.create_context(key, value))
    return gl


def slanted_edge(gl):
    gl.clear()
    gl.glRotatef(20, 0, 0, 1)
    paint(gl, WHITE, -0.5, -0.5, 0.5, 0.5)
    gl.swap()
    return gl


@pytest.mark.parametrize("window, key", [
    (glx_by_attribute, GLX_SAMPLES), (glx_by_attribute, GLX_SAMPLE_BUFFERS), (glx_by_visual, GLX_SAMPLES),
    (glx_by_visual_id, GLX_SAMPLES), (wgl_by_attribute, WGL_SAMPLES), (egl_by_attribute, EGL_SAMPLES),
    (egl_without_context_config, EGL_SAMPLES), (cgl_by_attribute, CGL_SAMPLES)])
def test_a_multisampled_window_has_smooth_edges(window, key):
    assert len(shoot(slanted_edge(window(key, 0))).colors) == 2
    assert len(shoot(slanted_edge(window(key, 4))).colors) > 2


@pytest.mark.parametrize("window, key", [(glx_by_query, GLX_SAMPLES), (wgl_by_query, WGL_SAMPLES),
                                         (egl_by_query, EGL_SAMPLES)])
def test_samples_of_a_configuration_that_the_application_picked_itself_are_followed(window, key):
    assert len(shoot(slanted_edge(window(key, 0))).colors) == 2
    gl = slanted_edge(window(key, 4))
    assert len(shoot(gl).colors) > 2
    shot = shoot(gl, "--eglretrace-windows", quiet=False)
    assert len(shot.colors) == 2 and "`window_samples: 4`" in shot.messages("warning")[0][1]
    assert len(shoot(gl, "--eglretrace-windows", "--window-samples", 4).colors) > 2


def test_window_samples_of_a_case_overrides_the_trace():
    smooth, plain = (slanted_edge(glx_by_attribute(GLX_SAMPLES, samples)) for samples in (4, 0))
    project = Project("project")
    project.add("added", plain, shoot(smooth).picture, window_samples=4, ssim_threshold=0.9999)
    project.add("removed", smooth, shoot(plain).picture, window_samples=0, ssim_threshold=0.9999)
    project.add("unset", plain, shoot(smooth).picture, ssim_threshold=0.9999)
    project.run(status=1)
    assert [project.result(name)["status"] for name in project.cases] == ["pass", "pass", "fail"]
    project.cases["unset"]["window_samples"] = 4
    project.save()
    assert "other window_samples" in retrace("approve", project.manifest, project.output, "--case", "unset",
                                             status=1).output


@pytest.mark.parametrize("backend", BACKENDS)
def test_more_samples_than_the_driver_has_are_reported(backend):
    shot = shoot(slanted_edge(glx_by_attribute(GLX_SAMPLES, 64)), "--backend", backend, quiet=False)
    assert len(shot.colors) > 2
    assert "recorded with 64 samples, and this driver offers" in shot.messages("warning")[0][1]


def test_samples_that_eglretraces_rules_leave_out_are_reported():
    gl = GlScript()
    asked = gl.glGetIntegerv(GL.SAMPLES, [8])
    [(call, text)] = shoot(gl, "--eglretrace-windows", quiet=False).messages("warning")
    assert call == asked and "had 8 samples in the recording" in text


def assert_does_without_srgb(gl, window):
    """As on a Mesa that has no sRGB pbuffers."""
    if window is egl_by_color_space:
        gl.save(Path("srgb.trace"))
        done = retrace("replay", "srgb.trace", "--call", gl.last_call, "-o", "out.png", status=1)
        assert "has no sRGB pbuffers" in done.stderr
        return
    shot = shoot(gl, quiet=False)
    assert shot.colors == {(51, 51, 51)}
    assert len(shot.messages("warning")) == (window not in (glx_by_query, wgl_by_query))


@pytest.mark.parametrize("window, key", [
    (glx_by_attribute, GLX_SRGB), (glx_by_visual, GLX_SRGB), (glx_by_query, GLX_SRGB), (wgl_by_attribute, WGL_SRGB),
    (wgl_by_query, WGL_SRGB), (egl_by_color_space, 0x309D)])
@pytest.mark.parametrize("is_srgb, format_name", [(0, "GL_RGBA8"), (1, "GL_SRGB8_ALPHA8")])
def test_an_srgb_window_does_not_encode_in_desktop_gl_until_that_is_switched_on(window, key, is_srgb, format_name):
    gl = window(key, is_srgb)
    paint(gl, (51, 51, 51))
    if is_srgb and mesa_version() >= (25, 0):
        return assert_does_without_srgb(gl, window)
    assert shoot(gl, "--dump-attachments", f"{gl.last_call}:dump").colors == {(51, 51, 51)}
    assert json.loads(Path("dump/attachments.json").read_text())["attachments"][0]["format"] == format_name


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("samples", [0, 4])
@pytest.mark.parametrize("color_space, shade", [(0x308A, 51), (0x3089, 124)])
def test_an_srgb_window_encodes_in_es(backend, samples, color_space, shade):
    if shade != 51 and mesa_version() >= (25, 0):
        pytest.skip("this Mesa has no sRGB pbuffers")
    gl = BareScript("es3")
    gl.system("eglChooseConfig", 1, gl.DISPLAY, [EGL_SAMPLES, samples, EGL_NONE], [gl.CONFIG], 1, [1])
    attributes = [0x309D, color_space, EGL_NONE]
    gl.surface = gl.system("eglCreateWindowSurface", gl.handle(), gl.DISPLAY, gl.CONFIG, 1, attributes)
    gl.enter_window(gl.create_context())
    gl.colored_quad([0.2, 0.2, 0.2, 1], -1, -1, 1 / 64, 1)
    picture = shoot(gl, "--backend", backend).picture
    assert abs(picture.getpixel((0, 0))[0] - shade) <= 1
    assert (0 < picture.getpixel((32, 0))[0] < shade - 1) == (samples > 0)


def test_the_answer_of_a_query_that_failed_is_not_believed():
    gl = GlxScript()
    gl.system("glXGetFBConfigAttrib", 2, gl.DISPLAY, gl.CONFIG, GLX_SAMPLES, [4])
    gl.enter_window(gl.create_context())
    assert len(shoot(slanted_edge(gl)).colors) == 2
