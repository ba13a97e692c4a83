"""EGLImages share memory between textures, renderbuffers and contexts, and bring in that of other processes."""
import pytest

from support.fault_layer import with_fault
from support.shots import BACKENDS, BLACK, BLUE, GREEN, RED, complaint, rgba, shoot, shoot_both_ways, stripe
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript, Pointer

IMAGE = 0x7000
OF_TEXTURE, OF_RENDERBUFFER, OF_DMA_BUF, OF_ANDROID_BUFFER = 0x30b1, 0x30b9, 0x3270, 0x3140
LEVEL, WIDTH, HEIGHT, NONE = 0x30bc, 0x3057, 0x3056, 0x3038
EXTERNAL = ("#version 310 es\n#extension GL_OES_EGL_image_external_essl3 : require\nprecision highp float;\n" +
            TEXTURE_FRAGMENT.replace("sampler2D", "samplerExternalOES"))


def pixels(color, count=4):
    return bytes([*color, 255]) * count


def create_image(gl, kind, name, *attributes, function="eglCreateImageKHR"):
    context = gl.context if kind not in (OF_DMA_BUF, OF_ANDROID_BUFFER) else None
    gl.egl(function, Pointer(IMAGE), dpy=gl.DISPLAY, ctx=context, target=kind, buffer=Pointer(name),
           attrib_list=[*attributes, NONE])


def texture_of_image(gl, snapshot, target=GL.TEXTURE_2D):
    """As apitrace records it: with a fake upload of what the image held."""
    texture = gl.gen("Textures")
    gl.glBindTexture(target, texture)
    gl.glTexParameteri(target, GL.TEXTURE_MIN_FILTER, GL.NEAREST)
    gl.glEGLImageTargetTexture2DOES(target, Pointer(IMAGE))
    if snapshot:
        gl.glTexImage2D(target, 0, GL.RGBA, 2, 2, 0, GL.RGBA, GL.UNSIGNED_BYTE, pixels(snapshot), fake=True)
    return texture


def framebuffer_of_image(gl):
    renderbuffer = gl.gen("Renderbuffers")
    gl.glBindRenderbuffer(GL.RENDERBUFFER, renderbuffer)
    gl.glEGLImageTargetRenderbufferStorageOES(GL.RENDERBUFFER, Pointer(IMAGE))
    framebuffer = gl.framebuffer()
    gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, renderbuffer)
    return framebuffer


def show(gl, target=GL.TEXTURE_2D, where=stripe(0, 1)):
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.program(TEXTURE_FRAGMENT if target == GL.TEXTURE_2D else EXTERNAL)
    gl.quad(*where)
    gl.swap()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("target", [GL.TEXTURE_2D, GL.TEXTURE_EXTERNAL_OES])
def test_a_texture_follows_later_writes_to_its_source(backend, target):
    gl = GlScript()
    source = gl.texture(2, 2, pixels(RED))
    create_image(gl, OF_TEXTURE, source)
    sibling = texture_of_image(gl, RED, target)
    show(gl, target, stripe(0, 3))
    gl.glBindTexture(GL.TEXTURE_2D, source)
    gl.glTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 2, 2, GL.RGBA, GL.UNSIGNED_BYTE, pixels(GREEN))
    gl.glBindTexture(target, sibling)
    show(gl, target, stripe(1, 3))
    gl.framebuffer(source)
    gl.clear(*rgba(BLUE))
    gl.egl("eglDestroyImageKHR", dpy=gl.DISPLAY, image=Pointer(IMAGE))
    gl.glDeleteTextures(1, [source])
    show(gl, target, stripe(2, 3))
    shot = shoot_both_ways(gl, "--backend", backend)
    assert shot.stripes(3) == [RED, GREEN, BLUE] and shot.account["messages"] == []


def test_a_renderbuffer_of_another_share_group_is_the_source():
    gl = GlScript()
    renderbuffer = gl.gen("Renderbuffers")
    gl.glBindRenderbuffer(GL.RENDERBUFFER, renderbuffer)
    gl.glRenderbufferStorage(GL.RENDERBUFFER, GL.RGBA8, 2, 2)
    gl.framebuffer()
    gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, renderbuffer)
    gl.clear(*rgba(RED))
    create_image(gl, OF_RENDERBUFFER, renderbuffer, function="eglCreateImage")
    consumer = gl.create_context()
    gl.make_current(consumer)
    texture_of_image(gl, RED)
    gl.make_current(gl.context)
    gl.clear(*rgba(GREEN))
    gl.make_current(consumer)
    show(gl)
    assert shoot_both_ways(gl).colors == {GREEN}


def test_drawing_into_a_renderbuffer_changes_the_source():
    gl = GlScript()
    create_image(gl, OF_TEXTURE, gl.texture(2, 2, pixels(RED)))
    framebuffer_of_image(gl)
    gl.clear(*rgba(GREEN))
    gl.swap()
    show(gl)
    assert shoot_both_ways(gl).colors == {GREEN}


def test_the_source_may_be_a_level_and_the_sibling_immutable():
    gl = GlScript(api="core")
    source = gl.texture(4, 4, pixels(RED, 16))
    gl.glGenerateMipmap(GL.TEXTURE_2D)
    gl.glTexSubImage2D(GL.TEXTURE_2D, 1, 0, 0, 2, 2, GL.RGBA, GL.UNSIGNED_BYTE, pixels(GREEN))
    create_image(gl, OF_TEXTURE, source, LEVEL, 1)
    gl.glBindTexture(GL.TEXTURE_2D, gl.gen("Textures"))
    gl.glEGLImageTargetTexStorageEXT(GL.TEXTURE_2D, Pointer(IMAGE), None)
    gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.NEAREST)
    show(gl)
    assert shoot_both_ways(gl).colors == {GREEN}


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_cameras_frames_come_from_the_snapshots_whatever_the_unpack_state(backend):
    gl = GlScript()
    gl.glPixelStorei(GL.UNPACK_ROW_LENGTH, 100)
    create_image(gl, OF_ANDROID_BUFFER, 0x1234)
    first = texture_of_image(gl, RED, GL.TEXTURE_EXTERNAL_OES)
    show(gl, GL.TEXTURE_EXTERNAL_OES, stripe(0, 3))
    texture_of_image(gl, GREEN)
    show(gl, GL.TEXTURE_2D, stripe(1, 3))
    gl.glBindTexture(GL.TEXTURE_EXTERNAL_OES, first)
    show(gl, GL.TEXTURE_EXTERNAL_OES, stripe(2, 3))
    shot = shoot_both_ways(gl, "--backend", backend)
    assert shot.stripes(3) == [RED, GREEN, GREEN] and shot.account["messages"] == []


@pytest.mark.parametrize("first", ["renderbuffer", "texture"])
def test_drawing_into_foreign_memory(first):
    gl = GlScript()
    create_image(gl, OF_DMA_BUF, 0, WIDTH, 2, HEIGHT, 2)
    if first == "renderbuffer":
        framebuffer_of_image(gl)
    texture_of_image(gl, BLACK)
    if first == "texture":
        framebuffer_of_image(gl)
    gl.clear(*rgba(GREEN))
    show(gl)
    shot = shoot_both_ways(gl)
    assert shot.colors == {GREEN} and shot.spoilers == []


def test_foreign_memory_without_a_snapshot_spoils_the_picture():
    gl = GlScript()
    create_image(gl, OF_ANDROID_BUFFER, 0x1234)
    texture_of_image(gl, None)
    attach = gl.last_call
    show(gl)
    assert [text for _, text in shoot_both_ways(gl).spoilers] == [
        f"the trace lacks the pixels of the EGLImage of call {attach}"]


def test_foreign_memory_without_a_size_is_an_error():
    gl = GlScript()
    create_image(gl, OF_ANDROID_BUFFER, 0x1234)
    framebuffer_of_image(gl)
    assert "holds neither its size nor its pixels" in complaint(gl)


@pytest.mark.parametrize("is_own", [True, False])
def test_a_driver_without_images_shows_the_snapshot(is_own):
    gl = GlScript(api="core")
    create_image(gl, *((OF_TEXTURE, gl.texture(2, 2, pixels(GREEN))) if is_own else (OF_ANDROID_BUFFER, 0x1234)))
    texture_of_image(gl, GREEN)
    show(gl)
    shot = shoot(gl, *with_fault("mobilegl")[:-1], quiet=False)
    assert shot.colors == {GREEN} and ["later writes" in text for _, text in shot.spoilers] == [True] * is_own
