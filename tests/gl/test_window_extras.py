"""What a window system gives beyond windows: late sharing, pbuffers as textures, accumulation buffers and fonts."""
import pytest

from support.frame_server import FrameServer
from support.programs import retrace
from support.project import Project
from support.shots import BACKENDS, BLACK, BLUE, GREEN, RED, WHITE, last_frame, paint, rgba, shoot, stripe
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript
from support.window_systems import CglScript, GlxScript, WglScript, open_window

WGL_FORMAT, WGL_TARGET, WGL_RGB, WGL_RGBA, WGL_FRONT_LEFT = 0x2072, 0x2073, 0x2075, 0x2076, 0x2083
WGL_TARGETS = {GL.TEXTURE_1D: 0x2079, GL.TEXTURE_2D: 0x207A, GL.TEXTURE_RECTANGLE: 0x20A2, GL.TEXTURE_CUBE_MAP: 0x2078}


@pytest.mark.parametrize("joiner_is_older", [False, True])
def test_a_context_keeps_its_state_when_it_joins_a_share_group(joiner_is_older):
    gl = WglScript()
    joiner = gl.create_context() if joiner_is_older else None
    owner = gl.enter_window(gl.create_context())
    texture = gl.texture(1, 1, bytes([*GREEN, 255]))
    joiner = gl.enter_window(joiner or gl.create_context())
    gl.glEnable(GL.TEXTURE_2D)
    gl.glClearColor(*rgba(BLUE))
    gl.system("wglShareLists", 1, owner, joiner)
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.glClear(GL.COLOR_BUFFER_BIT)
    gl.glRectf(*stripe(0, 2))
    gl.swap()
    assert last_frame(gl).stripes(2) == [GREEN, BLUE]
    assert shoot(gl, "--eglretrace-windows").stripes(2) == [WHITE, BLACK]


def use_texture(gl, target):
    gl.glBindTexture(target, gl.gen("Textures"))
    gl.glTexParameteri(target, GL.TEXTURE_MIN_FILTER, GL.NEAREST)
    gl.glTexParameteri(target, GL.TEXTURE_MAG_FILTER, GL.NEAREST)
    gl.glEnable(target)


def wgl_pbuffer(gl, target, texture_format=WGL_RGBA, pixel_format=1):
    attributes = [WGL_FORMAT, texture_format, WGL_TARGET, WGL_TARGETS[target], 0]
    pbuffer = gl.system("wglCreatePbufferARB", gl.handle(), gl.DEVICE, pixel_format, 8, 8, attributes)
    return pbuffer, gl.system("wglGetPbufferDCARB", gl.handle(), pbuffer)


@pytest.mark.parametrize("target", [GL.TEXTURE_1D, GL.TEXTURE_2D, GL.TEXTURE_RECTANGLE])
@pytest.mark.parametrize("texture_format, color", [(WGL_RGB, GREEN), (WGL_RGBA, BLACK)])
def test_a_wgl_pbuffer_becomes_the_texture_that_it_was_made_for(target, texture_format, color):
    gl = open_window(WglScript)
    pbuffer, device = wgl_pbuffer(gl, target, texture_format)
    gl.make_current(gl.context, device)
    gl.clear(0, 1, 0, 0)
    gl.make_current(gl.context)
    use_texture(gl, target)
    gl.system("wglBindTexImageARB", 1, pbuffer, WGL_FRONT_LEFT)
    gl.glEnable(GL.BLEND)
    gl.glBlendFunc(GL.SRC_ALPHA, GL.ZERO)
    paint(gl, WHITE)
    gl.swap()
    assert last_frame(gl).colors == {color}


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_pbuffer_may_have_another_format_than_the_window(backend):
    gl = WglScript()
    gl.system("wglChoosePixelFormatARB", 1, gl.DEVICE, [0x201B, 0, 0x2042, 4, 0], None, 1, [7], [1])
    gl.set_pixel_format(7)
    window_context = gl.create_context()
    pbuffer, device = wgl_pbuffer(gl, GL.TEXTURE_2D)
    gl.make_current(gl.create_context(device=device), device)
    gl.clear(*rgba(GREEN))
    gl.enter_window(window_context)
    use_texture(gl, GL.TEXTURE_2D)
    gl.system("wglBindTexImageARB", 1, pbuffer, WGL_FRONT_LEFT)
    paint(gl, WHITE)
    assert shoot(gl, "--backend", backend).colors == {GREEN}


def test_each_face_of_a_cube_map_pbuffer_keeps_its_pixels():
    gl = open_window(WglScript)
    pbuffer, device = wgl_pbuffer(gl, GL.TEXTURE_CUBE_MAP)
    gl.make_current(gl.context, device)
    for face, color in ((0, RED), (2, GREEN), (4, BLUE)):
        gl.system("wglSetPbufferAttribARB", 1, pbuffer, [0x207C, 0x207D + face, 0])
        gl.clear(*rgba(color))
    gl.make_current(gl.context)
    use_texture(gl, GL.TEXTURE_CUBE_MAP)
    gl.system("wglBindTexImageARB", 1, pbuffer, WGL_FRONT_LEFT)
    for axis in range(3):
        gl.glTexCoord3f(*(float(each == axis) for each in range(3)))
        paint(gl, WHITE, *stripe(axis, 3))
    assert shoot(gl).stripes(3) == [RED, GREEN, BLUE]


def test_a_cgl_pbuffer_becomes_a_texture():
    gl = open_window(CglScript)
    pbuffer, painter = gl.handle(), gl.create_context()
    gl.system("CGLCreatePBuffer", 0, 8, 8, int(GL.TEXTURE_RECTANGLE), int(GL.RGBA), 0, [pbuffer])
    gl.system("CGLSetPBuffer", 0, painter, pbuffer, 0, 0, 0)
    gl.make_current(painter)
    gl.clear(*rgba(GREEN))
    gl.make_current(gl.context)
    use_texture(gl, GL.TEXTURE_RECTANGLE)
    gl.system("CGLTexImagePBuffer", 0, gl.context, pbuffer, int(GL.FRONT))
    paint(gl, WHITE)
    gl.swap()
    assert last_frame(gl).colors == {GREEN}


def test_an_egl_pbuffer_becomes_a_texture_in_es():
    gl = GlScript()
    pbuffer = gl.create_surface(8, 8, pbuffer=True)
    gl.make_current(gl.context, pbuffer)
    gl.clear(*rgba(GREEN))
    gl.make_current(gl.context)
    gl.texture(1, 1)
    gl.egl("eglBindTexImage", dpy=gl.DISPLAY, surface=pbuffer, buffer=0x3084)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    gl.swap()
    assert last_frame(gl).colors == {GREEN}


def motion_blur():
    """Each frame shows half of its own colour and half of the frame before."""
    gl = open_window(GlxScript)
    gl.glClear(GL.ACCUM_BUFFER_BIT)
    for color in ((200, 0, 0), (0, 200, 0), (0, 0, 200)):
        gl.clear(*rgba(color))
        gl.glAccum(GL.MULT, 0.5)
        gl.glAccum(GL.ACCUM, 0.5)
        gl.glAccum(GL.RETURN, 1)
        gl.swap()
    return gl


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_accumulation_buffer_lasts_from_frame_to_frame(backend):
    assert last_frame(motion_blur(), "--backend", backend, quiet=False).colors == {(25, 50, 100)}


def test_serve_does_not_accumulate_a_frame_twice():
    with FrameServer(motion_blur().save("blur.trace")) as server:
        colors = [server.image(index).getpixel((5, 5)) for index in (3, 0, 3)]
    assert colors == [(25, 50, 100), (0, 0, 200), (25, 50, 100)]


def test_accumulation_heeds_the_scissor_and_the_mask_and_no_other_state():
    gl = open_window(GlxScript, 60, 40)
    gl.glClearAccum(0.2, 0.2, 0.2, 0)
    gl.glClear(GL.ACCUM_BUFFER_BIT)
    gl.clear(*rgba((0, 100, 7)))
    gl.glEnable(GL.DEPTH_TEST)
    gl.glDepthFunc(GL.NEVER)
    gl.glPixelZoom(0.5, 0.5)
    gl.glEnable(GL.SCISSOR_TEST)
    gl.glScissor(20, 0, 20, 40)
    gl.glAccum(GL.LOAD, 0.5)
    gl.glScissor(20, 0, 40, 40)
    gl.glAccum(GL.ADD, 0.2)
    gl.glColorMask(True, True, False, True)
    gl.glAccum(GL.RETURN, 2)
    assert shoot(gl, quiet=False).stripes(3) == [(0, 100, 7), (102, 202, 7), (204, 204, 7)]


def spoilers(gl, *options):
    """The functions that the messages are about which spoil the last frame."""
    messages = last_frame(gl, *options, quiet=False).account["messages"]
    return {message["function"] for message in messages if message["spoils_picture"]}


def test_accumulation_spoils_the_picture_since_the_driver_did_not_do_it():
    assert spoilers(motion_blur()) == {"glAccum"}
    assert spoilers(motion_blur(), "--eglretrace-windows") == {"glAccum"}
    gl = open_window(GlxScript)
    gl.glNewList(1, GL.COMPILE_AND_EXECUTE)
    gl.glAccum(GL.RETURN, 1)
    gl.glEndList()
    gl.swap()
    assert spoilers(gl) == {"glAccum"}


def load_font(function):
    """Lists 1 to 96 get the glyphs from the space on."""
    gl = open_window(GlxScript if function == "glXUseXFont" else WglScript)
    gl.glGenLists(100, result=1)
    gl.system(function, None if function == "glXUseXFont" else 1, 5, 32, 96, 1)
    gl.glListBase((1 - 32) % 2**32)
    gl.clear()
    return gl


def write(gl):
    gl.glCallLists(5, GL.UNSIGNED_BYTE, b"score")


@pytest.mark.parametrize("function", ["glXUseXFont", "wglUseFontBitmapsA", "wglUseFontOutlinesW"])
def test_text_in_a_font_of_the_window_system_spoils_the_picture(function):
    gl = load_font(function)
    write(gl)
    gl.swap()
    assert spoilers(gl) == {function}


def test_a_list_of_glyphs_spoils_the_picture_that_calls_it():
    gl = load_font("glXUseXFont")
    gl.glNewList(99, GL.COMPILE)
    gl.glCallList(40)
    gl.glEndList()
    gl.swap()
    assert spoilers(gl) == set()
    gl.glCallList(99)
    gl.swap()
    assert spoilers(gl) == {"glXUseXFont"}


def test_text_of_an_earlier_frame_and_lists_that_were_made_anew_spoil_nothing():
    gl = load_font("wglUseFontBitmapsA")
    write(gl)
    gl.swap()
    gl.glNewList(1, GL.COMPILE)
    paint(gl, GREEN)
    gl.glEndList()
    gl.clear()
    gl.glCallList(1)
    gl.swap()
    assert spoilers(gl) == set()


def test_glyphs_that_the_recorder_saw_are_drawn():
    gl = open_window(GlxScript)
    font = gl.enter("glXUseXFont", {"font": 5, "first": 32, "count": 1, "list": 1})
    gl.glNewList(1, GL.COMPILE)
    gl.glBitmap(32, 1, 0, 0, 32, 0, b"\xff" * 4)
    gl.glEndList()
    gl.leave(font)
    gl.glCallList(1)
    gl.swap()
    assert last_frame(gl).colors == {BLACK, WHITE}


def test_no_golden_lacks_its_text_unless_the_case_accepts_that():
    gl = load_font("glXUseXFont")
    write(gl)
    gl.swap()
    project = Project("project")
    project.add("score", gl, picture=None)
    refusals = [project.run("--update-goldens", status=1).output,
                retrace("add", project.manifest, project.folder / "score.trace", "--name", "new", status=1).output]
    assert all("glXUseXFont" in text and "glyphs" in text for text in refusals)
    assert not project.golden("score").exists()
    project.cases["score"]["known_messages"] = [{"match": "glXUseXFont", "reason": "the text does not matter"}]
    project.save()
    project.run("--update-goldens")
    assert project.golden("score").exists()
