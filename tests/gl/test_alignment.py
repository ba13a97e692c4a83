"""Buffer offsets that were legal on the recording GPU, and break this driver's alignment of 16."""
import pytest

from support.shots import BACKENDS, BLUE, GREEN, RED, rgba, shoot_both_ways, stripe
from support.trace_writer import GL, GlScript, floats

BLOCK = "layout(std140, binding = 1) uniform Block { vec4 color; }; out vec4 c; void main() { c = color; }"
PADDING = bytes(4)


def colors(*values):
    return PADDING + b"".join(floats(*rgba(color)) for color in values)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("api", ["es3", "core"])
def test_a_uniform_range_follows_its_buffer(backend, api):
    gl = GlScript(api=api)
    gl.program(BLOCK)
    buffer = gl.buffer(GL.UNIFORM_BUFFER, colors(RED, GREEN))
    gl.glBindBuffer(GL.UNIFORM_BUFFER, 0)
    call = gl.glBindBufferRange(GL.UNIFORM_BUFFER, 1, buffer, 4, 16)
    gl.quad(*stripe(0, 4))
    gl.glBufferSubData(GL.UNIFORM_BUFFER, 4, 16, floats(*rgba(BLUE)))
    gl.quad(*stripe(1, 4))
    gl.glBindBufferRange(GL.UNIFORM_BUFFER, 1, buffer, 20, 64)  # It may reach past the end.
    gl.quad(*stripe(2, 4))
    gl.glBindBufferBase(GL.UNIFORM_BUFFER, 1, gl.buffer(GL.UNIFORM_BUFFER, floats(*rgba(RED))))
    gl.quad(*stripe(3, 4))
    gl.swap()
    shot = shoot_both_ways(gl, "--backend", backend)
    assert shot.stripes(4) == [RED, BLUE, GREEN, RED] and shot.spoilers == []
    assert shot.messages("warning") == [(call, "the offset is not a multiple of this driver's "
                                               "GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, 16, so an aligned copy is bound")]


def test_writes_through_a_mapping_reach_the_copy_also_in_immediate_mode():
    gl = GlScript(api="compat")
    gl.program(BLOCK, "void main() { gl_Position = gl_Vertex; }")
    buffer = gl.gen("Buffers")
    gl.glBindBuffer(GL.UNIFORM_BUFFER, buffer)
    access = GL.MAP_WRITE_BIT | GL.MAP_PERSISTENT_BIT | GL.MAP_COHERENT_BIT
    gl.glBufferStorage(GL.UNIFORM_BUFFER, 64, None, access)
    gl.glMapBufferRange(GL.UNIFORM_BUFFER, 0, 64, access, result=0x7f0000000000)
    gl.glBindBuffersRange(GL.UNIFORM_BUFFER, 0, 2, [buffer, buffer], [32, 4], [16, 16])
    gl.memcpy(0x7f0000000000, colors(GREEN))
    gl.glBegin(GL.TRIANGLES)
    for corner in (-1, -1), (3, -1), (-1, 3):
        gl.glVertex2f(*corner)
    gl.glEnd()
    gl.swap()
    assert shoot_both_ways(gl).colors == {GREEN}


@pytest.mark.parametrize("backend", BACKENDS)
def test_what_shaders_write_goes_back_without_undoing_other_writes(backend):
    gl = GlScript(api="core")
    gl.program(compute="layout(local_size_x = 1) in; layout(std430, binding = 0) buffer A { float a[]; };"
                       "layout(std430, binding = 1) buffer B { float b[]; };"
                       "void main() { a[0] += 0.5; b[2] = 1.0; }")
    buffer = gl.buffer(GL.SHADER_STORAGE_BUFFER, floats(0, 0, 0, 1))
    gl.glBindBufferRange(GL.SHADER_STORAGE_BUFFER, 0, buffer, 4, 12)
    gl.glBindBufferBase(GL.SHADER_STORAGE_BUFFER, 1, buffer)
    for _ in range(2):
        gl.glDispatchCompute(1, 1, 1)
        gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
        gl.swap()
    gl.program(BLOCK)
    gl.glBindBufferBase(GL.UNIFORM_BUFFER, 1, buffer)
    gl.quad()
    gl.swap()
    assert shoot_both_ways(gl, "--backend", backend).colors == {(0, 255, 255)}


def test_a_buffer_texture_follows_its_buffer_and_outlives_its_name():
    gl = GlScript(api="core")
    gl.program("uniform samplerBuffer t; out vec4 c; void main() { c = texelFetch(t, 0); }")
    buffer = gl.buffer(GL.TEXTURE_BUFFER, colors(RED))
    gl.glBindTexture(GL.TEXTURE_BUFFER, gl.gen("Textures"))
    gl.glTexBufferRange(GL.TEXTURE_BUFFER, GL.RGBA32F, buffer, 4, 16)
    gl.quad(*stripe(0, 3))
    gl.glBufferSubData(GL.TEXTURE_BUFFER, 4, 16, floats(*rgba(GREEN)))
    gl.glDeleteBuffers(1, [buffer])
    other = gl.buffer(GL.TEXTURE_BUFFER, floats(*rgba(BLUE), 0))
    gl.quad(*stripe(1, 3))
    gl.glTexBuffer(GL.TEXTURE_BUFFER, GL.RGBA32F, other)
    gl.quad(*stripe(2, 3))
    gl.swap()
    assert shoot_both_ways(gl).stripes(3) == [RED, GREEN, BLUE]


def test_a_ring_of_more_ranges_than_are_kept():
    gl = GlScript()
    gl.program(BLOCK.replace("= 1", "= 2"))
    buffer = gl.buffer(GL.UNIFORM_BUFFER, colors(GREEN, *[RED] * 5000))
    for index in range(5000):
        gl.glBindBufferRange(GL.UNIFORM_BUFFER, 1 if index else 2, buffer, 4 + 16 * index, 16)
    gl.quad()
    gl.swap()
    assert shoot_both_ways(gl).colors == {GREEN}
