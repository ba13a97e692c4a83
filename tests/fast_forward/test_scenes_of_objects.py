"""Pixels and numbers that travel through textures, buffers and queries. See support/scenes.py."""
import struct

import pytest

from support.scenes import BLUE, RED, SIZE, Scenes, assert_is_followed, red_target, show, window
from support.trace_writer import GL, TEXTURE_FRAGMENT

scene = Scenes()


def copied_by(copy):
    def copied(gl):
        source, framebuffer = red_target(gl)
        target = gl.texture(SIZE, SIZE, bytes(SIZE * SIZE * 4))
        copy(gl, source, target)
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.clear()
        yield
        show(gl, target)
    return copied


def blit(gl, source, target):
    read = gl.framebuffer(source)
    gl.framebuffer(target)
    gl.glBindFramebuffer(GL.READ_FRAMEBUFFER, read)
    gl.glBlitFramebuffer(0, 0, SIZE, SIZE, 0, 0, SIZE, SIZE, GL.COLOR_BUFFER_BIT, GL.NEAREST)


def through_a_buffer(gl, source, target, read):
    buffer = gl.buffer(GL.PIXEL_PACK_BUFFER, bytes(SIZE * SIZE * 4))
    read()
    other = gl.buffer(GL.PIXEL_UNPACK_BUFFER, bytes(SIZE * SIZE * 4))
    gl.glCopyNamedBufferSubData(buffer, other, 0, 0, SIZE * SIZE * 4)
    gl.glTextureSubImage2D(target, 0, 0, 0, SIZE, SIZE, GL.RGBA, GL.UNSIGNED_BYTE, 0)
    gl.glBindBuffer(GL.PIXEL_UNPACK_BUFFER, 0)


scene.update({
    "blit": copied_by(blit),
    "copy_to_texture": copied_by(lambda gl, *_: gl.glCopyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, 0, SIZE, SIZE)),
    "copy_image": copied_by(lambda gl, source, target: gl.glCopyImageSubData(
        source, GL.TEXTURE_2D, 0, 0, 0, 0, target, GL.TEXTURE_2D, 0, 0, 0, 0, SIZE, SIZE, 1)),
    "read_pixels": copied_by(lambda gl, *pair: through_a_buffer(
        gl, *pair, lambda: gl.glReadPixels(0, 0, SIZE, SIZE, GL.RGBA, GL.UNSIGNED_BYTE, 0))),
    "get_texture_image": copied_by(lambda gl, *pair: through_a_buffer(
        gl, *pair, lambda: gl.glGetTextureImage(pair[0], 0, GL.RGBA, GL.UNSIGNED_BYTE, SIZE * SIZE * 4, 0))),
})


@scene
def mipmaps_outlive_their_base(gl):
    texture, _ = red_target(gl)
    gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.NEAREST_MIPMAP_NEAREST)
    gl.glGenerateMipmap(GL.TEXTURE_2D)
    gl.clear()
    yield
    show(gl, texture, TEXTURE_FRAGMENT.replace("texture(image, uv)", "textureLod(image, uv, 2.0)"))


@scene
def another_layer_seen_through_a_view(gl):
    layers, view = gl.gen("Textures"), gl.gen("Textures")
    gl.glBindTexture(GL.TEXTURE_2D_ARRAY, layers)
    gl.glTexStorage3D(GL.TEXTURE_2D_ARRAY, 1, GL.RGBA8, SIZE, SIZE, 2)
    gl.glTextureView(view, GL.TEXTURE_2D, layers, GL.RGBA8, 0, 1, 1, 1)
    gl.framebuffer()
    for layer, color in ((1, RED), (0, BLUE)):
        gl.glFramebufferTextureLayer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, layers, 0, layer)
        gl.clear(*color)
    yield
    show(gl, view)


@scene
def a_deleted_texture_that_is_still_attached(gl):
    texture, framebuffer = red_target(gl)
    window(gl)
    gl.glDeleteTextures(1, [texture])
    gl.glGenTextures(1, [texture])
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, SIZE, SIZE, 0, GL.RGBA, GL.UNSIGNED_BYTE, bytes(SIZE * SIZE * 4))
    yield
    gl.glBindFramebuffer(GL.READ_FRAMEBUFFER, framebuffer)
    gl.glBlitFramebuffer(0, 0, SIZE, SIZE, 0, 0, SIZE, SIZE, GL.COLOR_BUFFER_BIT, GL.NEAREST)


@scene
def a_sampler_bound_in_the_source(gl):
    gl.glActiveTexture(GL.TEXTURE3)
    texture, _ = red_target(gl)
    yield
    show(gl, texture, "layout(binding = 3) " + TEXTURE_FRAGMENT)


@scene
def image_stores_of_a_draw_that_is_cleared(gl):
    texture = gl.texture(SIZE, SIZE, bytes(SIZE * SIZE * 4))
    gl.glBindImageTexture(0, texture, 0, False, 0, GL.WRITE_ONLY, GL.RGBA8)
    gl.program("layout(rgba8) writeonly uniform image2D image; out vec4 result;"
               "void main() { imageStore(image, ivec2(gl_FragCoord.xy), vec4(1, 0, 0, 1)); result = vec4(0.0); }")
    gl.quad()
    gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
    yield
    show(gl, texture)


def show_buffer(gl, buffer):
    window(gl)
    gl.glBindBufferBase(GL.UNIFORM_BUFFER, 0, buffer)
    gl.program("layout(std140) uniform Block { uint red; }; out vec4 result;"
               "void main() { result = vec4(red != 0u, 0, 0, 1); }")
    gl.quad()


@scene
def a_storage_buffer(gl):
    buffer = gl.buffer(GL.SHADER_STORAGE_BUFFER, bytes(16))
    gl.glBindBufferBase(GL.SHADER_STORAGE_BUFFER, 0, buffer)
    gl.program(compute="layout(local_size_x = 1) in; buffer Store { uint red; }; void main() { red = 1u; }")
    gl.glDispatchCompute(1, 1, 1)
    gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
    yield
    show_buffer(gl, buffer)


@scene
def an_atomic_counter_that_feeds_an_indirect_draw(gl):
    buffer = gl.buffer(GL.DRAW_INDIRECT_BUFFER, struct.pack("<4I", 4, 0, 0, 0))
    gl.glBindBufferBase(GL.ATOMIC_COUNTER_BUFFER, 0, buffer)
    gl.program("layout(binding = 0, offset = 4) uniform atomic_uint instances; out vec4 result;"
               "void main() { result = vec4(atomicCounterIncrement(instances)); }")
    gl.quad(0, 0, 0.25, 0.25)
    gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
    yield
    gl.colored_quad(RED)
    window(gl)
    gl.glDrawArraysIndirect(GL.TRIANGLE_STRIP, 0)


@scene
def transform_feedback(gl):
    buffer = gl.buffer(GL.TRANSFORM_FEEDBACK_BUFFER, bytes(256))
    gl.glBindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0, buffer)
    gl.program(before_link=lambda name: gl.glTransformFeedbackVaryings(name, 1, ["gl_Position"], GL.SEPARATE_ATTRIBS))
    gl.glBeginTransformFeedback(GL.TRIANGLES)
    gl.quad()
    gl.glEndTransformFeedback()
    yield
    show_buffer(gl, buffer)


def count_samples(gl):
    query = gl.gen("Queries")
    gl.glBeginQuery(GL.SAMPLES_PASSED, query)
    gl.colored_quad(BLUE)
    gl.glEndQuery(GL.SAMPLES_PASSED)
    return query


@scene
def a_query_written_to_a_buffer(gl):
    query = count_samples(gl)
    buffer = gl.buffer(GL.QUERY_BUFFER, bytes(16))
    gl.glGetQueryObjectuiv(query, GL.QUERY_RESULT, 0)
    yield
    show_buffer(gl, buffer)


@scene
def conditional_rendering(gl):
    texture, framebuffer = red_target(gl)
    window(gl)
    query = count_samples(gl)
    yield
    gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
    gl.glBeginConditionalRender(query, GL.QUERY_WAIT_INVERTED)
    gl.clear(*BLUE)
    gl.glEndConditionalRender()
    show(gl, texture)


@scene
def a_persistent_map(gl):
    flags = GL.MAP_WRITE_BIT | GL.MAP_PERSISTENT_BIT | GL.MAP_COHERENT_BIT
    buffer = gl.gen("Buffers")
    gl.glBindBuffer(GL.UNIFORM_BUFFER, buffer)
    gl.glBufferStorage(GL.UNIFORM_BUFFER, 16, bytes(16), flags)
    gl.glMapBufferRange(GL.UNIFORM_BUFFER, 0, 16, flags, result=0x7000)
    gl.memcpy(0x7000, b"\1")
    yield
    gl.memcpy(0x7004, b"\0")
    show_buffer(gl, buffer)


@scene
def a_shared_context_on_another_thread(gl):
    gl.thread = 1
    gl.make_current(gl.create_context(share=gl.context), gl.create_surface(SIZE, SIZE, pbuffer=True))
    texture, _ = red_target(gl)
    gl.glFinish()
    gl.thread = 0
    yield
    show(gl, texture)


@pytest.mark.parametrize("name", scene)
def test_an_earlier_frame_shows(name):
    assert_is_followed(scene[name])
