"""A trace from a GPU with higher limits than this driver's is drawn if it can be, and else names the limit."""
import pytest

from support.shots import BACKENDS, BLUE, GREEN, RED, rgba, shoot, shoot_both_ways, stripe
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript, floats

SIZE = (48, 32)


def into_renderbuffer(function, *counts, named=False):
    def attach(gl, format_, point):
        renderbuffer = gl.gen("Renderbuffers")
        gl.glBindRenderbuffer(GL.RENDERBUFFER, renderbuffer)
        getattr(gl, function)(renderbuffer if named else GL.RENDERBUFFER, *counts, format_, *SIZE)
        gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, point, GL.RENDERBUFFER, renderbuffer)
    return attach


def into_texture(function, *counts, layers=(), named=False):
    def attach(gl, format_, point):
        target = GL.TEXTURE_2D_MULTISAMPLE_ARRAY if layers else GL.TEXTURE_2D_MULTISAMPLE
        texture = gl.gen("Textures")
        gl.glBindTexture(target, texture)
        getattr(gl, function)(texture if named else target, *counts, format_, *SIZE, *layers, True)
        if layers:
            gl.glFramebufferTextureLayer(GL.FRAMEBUFFER, point, texture, 0, 1)
        else:
            gl.glFramebufferTexture2D(GL.FRAMEBUFFER, point, target, texture, 0)
    return attach


def draw_and_resolve(gl):
    gl.clear(0, 0, 1)
    gl.colored_quad(rgba(GREEN), -1, -1, 0.01, 1)
    gl.glBindFramebuffer(GL.DRAW_FRAMEBUFFER, 0)
    gl.glBlitFramebuffer(0, 0, *SIZE, 0, 0, *SIZE, GL.COLOR_BUFFER_BIT, GL.NEAREST)
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.swap()


MULTISAMPLED = {
    "es renderbuffer": ("es3", into_renderbuffer("glRenderbufferStorageMultisample", 16)),
    "es texture": ("es3", into_texture("glTexStorage2DMultisample", 16)),
    "ext": ("compat", into_renderbuffer("glRenderbufferStorageMultisampleEXT", 8)),
    "named renderbuffer": ("core", into_renderbuffer("glNamedRenderbufferStorageMultisample", 32, named=True)),
    "coverage": ("compat", into_renderbuffer("glRenderbufferStorageMultisampleCoverageNV", 16, 8)),
    "advanced": ("core", into_renderbuffer("glRenderbufferStorageMultisampleAdvancedAMD", 16, 8)),
    "image": ("core", into_texture("glTexImage2DMultisample", 8)),
    "layers": ("core", into_texture("glTexImage3DMultisample", 8, layers=[2])),
    "named texture": ("core", into_texture("glTextureStorage2DMultisample", 8, named=True)),
    "named layers": ("core", into_texture("glTextureStorage3DMultisample", 8, layers=[2], named=True)),
}


@pytest.mark.parametrize("kind, backend", [*((kind, BACKENDS[0]) for kind in MULTISAMPLED), ("image", BACKENDS[1])])
def test_more_samples_than_the_driver_has(kind, backend):
    api, attach = MULTISAMPLED[kind]
    gl = GlScript(*SIZE, api=api)
    gl.framebuffer()
    attach(gl, GL.RGBA8, GL.COLOR_ATTACHMENT0)
    attach(gl, GL.DEPTH24_STENCIL8, GL.DEPTH_STENCIL_ATTACHMENT)
    draw_and_resolve(gl)
    shot = shoot_both_ways(gl, "--backend", backend)
    assert shot.stripes(2) == [GREEN, BLUE] and len(shot.colors) == 3, "the edge is still smoothed"
    assert any(text.endswith("so it gets 4 samples") for _, text in shot.messages("warning"))
    assert shot.spoilers == []


def test_samples_that_the_driver_has_are_left_alone():
    gl = GlScript(*SIZE)
    gl.framebuffer()
    into_renderbuffer("glRenderbufferStorageMultisample", 4)(gl, GL.RGBA8, GL.COLOR_ATTACHMENT0)
    draw_and_resolve(gl)
    assert shoot(gl).stripes(2) == [GREEN, BLUE]


def test_the_samples_of_a_framebuffer_without_attachments():
    gl = GlScript(*SIZE)
    gl.framebuffer()
    gl.glFramebufferParameteri(GL.FRAMEBUFFER, GL.FRAMEBUFFER_DEFAULT_WIDTH, 100)
    call = gl.glFramebufferParameteri(GL.FRAMEBUFFER, GL.FRAMEBUFFER_DEFAULT_SAMPLES, 16)
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.swap()
    assert shoot_both_ways(gl).messages("warning") == [
        (call, "`param` needs 16, and this driver's GL_MAX_FRAMEBUFFER_SAMPLES is 4, so it gets 4 samples")]


@pytest.mark.parametrize("vendor", ["EXT", "IMG"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_phones_multisampled_rendering_to_a_texture(vendor, backend):
    gl = GlScript(*SIZE)
    texture = gl.texture(*SIZE)
    gl.framebuffer()
    getattr(gl, "glFramebufferTexture2DMultisample" + vendor)(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D,
                                                              texture, 0, 8)
    into_renderbuffer("glRenderbufferStorageMultisample" + vendor, 8)(gl, GL.DEPTH_COMPONENT16, GL.DEPTH_ATTACHMENT)
    gl.clear(0, 0, 1)
    gl.colored_quad(rgba(GREEN), *stripe(0, 2))
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    gl.swap()
    shot = shoot_both_ways(gl, "--backend", backend)
    assert shot.stripes(2) == [GREEN, BLUE] and shot.spoilers == []


def texture_of(gl, color):
    return gl.texture(1, 1, bytes([*color, 255]))


BIND_TO_UNIT = {
    "active": lambda gl, unit, texture: (gl.glActiveTexture(GL.TEXTURE0 + unit),
                                         gl.glBindTexture(GL.TEXTURE_2D, texture), gl.glActiveTexture(GL.TEXTURE0)),
    "named": lambda gl, unit, texture: gl.glBindTextureUnit(unit, texture),
    "several": lambda gl, unit, texture: gl.glBindTextures(unit - 1, 2, [0, texture]),
}


@pytest.mark.parametrize("how", BIND_TO_UNIT)
def test_texture_units_that_the_driver_lacks(how):
    """llvmpipe has 192. Unit 190 is the first to stand in, so the trace's own use of it must move in turn."""
    gl = GlScript(*SIZE, api="core")
    units = {255: texture_of(gl, RED), 190: texture_of(gl, GREEN), 200: texture_of(gl, BLUE)}
    for unit, texture in units.items():
        BIND_TO_UNIT[how](gl, unit, texture)
    program = gl.program("uniform sampler2D t; uniform int gain; out vec4 c;"
                         "void main() { c = texture(t, vec2(0.5)) * float(gain) / 255.0; }")
    gl.glUniform1i(gl.location(program, "gain"), 255)
    for index, unit in enumerate(units):
        gl.glUniform1iv(gl.location(program, "t"), 1, [unit])
        gl.quad(*stripe(index, 3))
    gl.swap()
    shot = shoot_both_ways(gl)
    assert shot.stripes(3) == [RED, GREEN, BLUE] and shot.spoilers == []
    assert "GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS is 192" in shot.messages("warning")[0][1]


def test_resetting_all_that_the_recording_gpu_had_is_harmless():
    gl = GlScript(*SIZE, api="core")
    texture_of(gl, GREEN)
    gl.glBindVertexArray(gl.gen("VertexArrays"))
    for index in range(1, 256):
        gl.glActiveTexture(GL.TEXTURE0 + index)
        gl.glBindTexture(GL.TEXTURE_2D, 0)
        gl.glBindSampler(index, 0)
        gl.glBindBufferBase(GL.UNIFORM_BUFFER, index, 0)
        gl.glBindImageTexture(index, 0, 0, False, 0, GL.READ_ONLY, GL.RGBA8)
        gl.glDisableVertexAttribArray(index)
    gl.glBindFramebuffer(GL.FRAMEBUFFER, gl.gen("Framebuffers"))
    gl.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0 + 15, GL.TEXTURE_2D, 0, 0)
    gl.glDrawBuffers(16, [GL.COLOR_ATTACHMENT0] + [GL.NONE] * 15)
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    assert shoot(gl).colors == {GREEN}


def test_more_units_in_use_than_the_driver_has_spoil_the_picture():
    gl = GlScript(*SIZE, api="core")
    gl.glBindTextures(0, 200, [texture_of(gl, GREEN)] * 200)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    assert "with none left free" in shoot(gl, quiet=False).spoilers[0][1]


@pytest.mark.parametrize("kind", ["uniform", "buffer"])
def test_buffer_binding_points_that_the_driver_lacks(kind):
    gl = GlScript(*SIZE, api="core")
    program = gl.program(f"layout(std140) {kind} Block {{ vec4 color; }}; out vec4 c; void main() {{ c = color; }}")
    target = GL.UNIFORM_BUFFER if kind == "uniform" else GL.SHADER_STORAGE_BUFFER
    (gl.glUniformBlockBinding if kind == "uniform" else gl.glShaderStorageBlockBinding)(program, 0, 119)
    gl.glBindBufferBase(target, 119, gl.buffer(target, floats(*rgba(GREEN))))
    gl.quad()
    gl.swap()
    assert shoot_both_ways(gl).colors == {GREEN}


def huge_texture(gl, target=GL.TEXTURE_2D):
    gl.glBindTexture(GL.TEXTURE_2D, gl.gen("Textures"))
    return gl.glTexImage2D(target, 0, GL.RGBA8, 32768, 1, 0, GL.RGBA, GL.UNSIGNED_BYTE, None)


def named_volume(gl):
    gl.glCreateTextures(GL.TEXTURE_3D, 1, [99])
    gl.glBindTextureUnit(0, 99)
    return gl.glTextureStorage3D(99, 1, GL.R8, 1, 1, 8192)


@pytest.mark.parametrize("make, text", [
    (huge_texture, "`width` needs 32768, and this driver's GL_MAX_TEXTURE_SIZE is 16384"),
    (named_volume, "`depth` needs 8192, and this driver's GL_MAX_3D_TEXTURE_SIZE is 2048"),
    (lambda gl: gl.glEnableVertexAttribArray(20), "`index` needs 21, and this driver's GL_MAX_VERTEX_ATTRIBS is 16"),
    (lambda gl: gl.glDispatchCompute(1, 70000, 1), "GL_MAX_COMPUTE_WORK_GROUP_COUNT is 65535"),
    (lambda gl: gl.glDrawBuffers(9, [GL.COLOR_ATTACHMENT0 + i for i in range(9)]), "GL_MAX_DRAW_BUFFERS is 8"),
    (lambda gl: gl.glRenderbufferStorage(GL.RENDERBUFFER, GL.R8, 1, 20000), "GL_MAX_RENDERBUFFER_SIZE is 16384"),
])
def test_a_limit_that_cannot_be_got_round_is_named(make, text):
    gl = GlScript(*SIZE, api="core")
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    call = make(gl)
    gl.quad()
    [(at, said)] = shoot(gl, quiet=False).messages("warning")
    assert at == call and said.endswith(text)


@pytest.mark.parametrize("recorded, spoils", [(None, True), (0, True), (GL.INVALID_VALUE, False)])
def test_a_limit_spoils_the_picture_unless_the_recording_was_refused_too(recorded, spoils):
    gl = GlScript(*SIZE, api="core")
    call = huge_texture(gl)
    if recorded is not None:
        gl.glGetError(result=recorded)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    assert any(at == call and "GL_MAX_TEXTURE_SIZE" in text for at, text in shoot(gl, quiet=False).spoilers) == spoils


def test_a_proxy_texture_only_asks():
    gl = GlScript(*SIZE, api="core")
    huge_texture(gl, GL.PROXY_TEXTURE_2D)
    shoot(gl)
