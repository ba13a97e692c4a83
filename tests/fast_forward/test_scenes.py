"""One scene for each way in which an earlier frame reaches a later one.

What an earlier frame leaves behind is red and what the last one draws is blue. The picture must show that red, as the
full replay does."""
import struct

import pytest

from support.fast_forward import assert_same_picture
from support.trace_writer import GL, QUAD_VERTEX, TEXTURE_FRAGMENT, GlScript, floats

SIZE = 32
RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)
LEFT, RIGHT = (-1, -1, 0, 1), (0, -1, 1, 1)
SCENES = {}


def scene(function):
    """A generator: up to its `yield` it is the second of four frames, and after that the last."""
    SCENES[function.__name__] = function
    return function


def failing(function):
    """A scene with a call that the driver refuses."""
    function.fails = True
    return scene(function)


def red_target(gl, **options):
    """A texture that is drawn red, and its framebuffer, which stays bound."""
    texture = gl.texture(SIZE, SIZE, bytes(SIZE * SIZE * 4))
    framebuffer = gl.framebuffer(texture, **options)
    gl.clear()
    gl.colored_quad(RED)
    return texture, framebuffer


def window(gl):
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.clear(*BLUE)


def show(gl, texture, fragment=TEXTURE_FRAGMENT, target=GL.TEXTURE_2D):
    window(gl)
    gl.program(fragment)
    gl.glBindTexture(target, texture)
    gl.quad()


def triangle(gl):
    gl.glBegin(GL.TRIANGLES)
    for corner in ((-1, -1), (1, -1), (0, 1)):
        gl.glVertex2f(*corner)
    gl.glEnd()


def under(*calls):
    """A scene in which a clear and a quad fail to cover the red, because of these calls."""
    def spoiled(gl):
        texture, framebuffer = red_target(gl, depth=(SIZE, SIZE))
        yield
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.glPushAttrib(GL.ALL_ATTRIB_BITS)
        for name, *arguments in calls:
            getattr(gl, name)(*arguments)
        if calls[0][0] != "glEnable" or calls[0][1] == GL.SCISSOR_TEST:
            gl.glClearColor(*BLUE)
            gl.glClear(GL.COLOR_BUFFER_BIT if calls[0][0] in ("glColorMask", "glColorMaski", "glEnable") else 0)
        gl.colored_quad((0, 0, 1, 0))
        gl.glPopAttrib()
        show(gl, texture)
    return spoiled


SCENES.update({
    "scissor": under(("glEnable", GL.SCISSOR_TEST), ("glScissor", 0, 0, SIZE, SIZE - 1)),
    "color_mask": under(("glColorMask", False, True, True, True), ),
    "indexed_color_mask": under(("glColorMaski", 0, False, True, True, True), ),
    "blending": under(("glEnable", GL.BLEND), ("glBlendFunc", GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)),
    "logic_op": under(("glEnable", GL.COLOR_LOGIC_OP), ("glLogicOp", GL.OR)),
    "alpha_test": under(("glEnable", GL.ALPHA_TEST), ("glAlphaFunc", GL.GREATER, 0.5)),
    "culling": under(("glEnable", GL.CULL_FACE), ("glFrontFace", GL.CW)),
    "depth_test": under(("glEnable", GL.DEPTH_TEST), ("glDepthFunc", GL.NEVER)),
    "stencil_test": under(("glEnable", GL.STENCIL_TEST), ("glStencilFunc", GL.NEVER, 0, 0)),
    "small_viewport": under(("glViewport", 0, 0, SIZE - 1, SIZE), ),
    "wireframe": under(("glPolygonMode", GL.FRONT_AND_BACK, GL.LINE), ),
})


def with_shaders(fragment, vertex=QUAD_VERTEX):
    """A scene in which these shaders keep a quad from covering the red."""
    def spoiled(gl):
        texture, framebuffer = red_target(gl)
        yield
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.program("out vec4 result;\n" + fragment, vertex)
        gl.quad()
        show(gl, texture)
    return spoiled


PAINT = "void main() { result = vec4(0.0, 0.0, 1.0, 1.0); }"
SCENES.update({
    "discard": with_shaders("void main() { if (gl_FragCoord.x < 4.0) discard; result = vec4(0.0); }"),
    "discard_in_a_macro": with_shaders("#define DROP discard\nvoid main() { DROP; result = vec4(0.0); }"),
    "discard_over_two_lines": with_shaders("void main() { dis\\\ncard; result = vec4(0.0); }"),
    "position_changed_later": with_shaders(PAINT, QUAD_VERTEX.replace("1.0);", "1.0); gl_Position.x *= 0.5;")),
    "position_hidden": with_shaders(PAINT, QUAD_VERTEX.replace("gl_Pos", "vec3 position = position * 0.5; gl_Pos")),
})


@scene
def rasterizer_discard(gl):
    texture, framebuffer = red_target(gl)
    yield
    gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
    gl.glEnable(GL.RASTERIZER_DISCARD)
    gl.clear(*BLUE)
    gl.glDisable(GL.RASTERIZER_DISCARD)
    show(gl, texture)


@scene
def scissor_restored_by_pop(gl):
    texture, framebuffer = red_target(gl)
    yield
    gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
    gl.glScissor(0, 0, 4, 4)
    gl.glEnable(GL.SCISSOR_TEST)
    gl.glPushAttrib(GL.ENABLE_BIT)
    gl.glDisable(GL.SCISSOR_TEST)
    gl.glPopAttrib()
    gl.clear(*BLUE)
    gl.glDisable(GL.SCISSOR_TEST)
    show(gl, texture)


@scene
def a_smaller_attachment_limits_the_clear(gl):
    texture, _ = red_target(gl)
    yield
    gl.framebuffer(texture, depth=(4, 4))
    gl.clear(*BLUE)
    show(gl, texture)


@scene
def a_buffer_that_is_not_drawn_to(gl):
    texture, _ = red_target(gl)
    yield
    gl.framebuffer(gl.texture(SIZE, SIZE), texture)
    gl.glDrawBuffers(2, [GL.COLOR_ATTACHMENT0, GL.NONE])
    gl.clear(*BLUE)
    show(gl, texture)


@failing
def a_clear_of_an_incomplete_framebuffer(gl):
    texture, _ = red_target(gl)
    yield
    gl.framebuffer(texture)
    gl.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.DEPTH_ATTACHMENT, GL.TEXTURE_2D, gl.texture(SIZE, SIZE), 0)
    gl.clear(*BLUE)
    show(gl, texture)


@failing
def a_uniform_that_is_refused(gl):
    program = gl.program("uniform sampler2D image; out vec4 result;"
                         "void main() { result = texture(image, vec2(0.5)); }")
    gl.glActiveTexture(GL.TEXTURE1)
    gl.texture(1, 1, b"\xff\0\0\xff")
    gl.glUniform1i(gl.location(program, "image"), 1)
    yield
    gl.glUseProgram(program)
    gl.glUniform1i(gl.location(program, "image"), -5)
    gl.quad()


@failing
def a_program_that_does_not_link(gl):
    program = gl.program()
    location = gl.location(program, "color")
    gl.glCreateProgram(result=99)
    gl.glAttachShader(99, gl.shader(GL.FRAGMENT_SHADER, "nonsense"))
    gl.glLinkProgram(99)
    gl.glUseProgram(99)
    gl.glUniform4f(location, *RED)
    yield
    gl.glUseProgram(program)
    gl.quad()


def masked_for(test, bit, prepare, compare):
    def masked(gl):
        texture, framebuffer = red_target(gl, depth=(SIZE, SIZE))
        gl.glEnable(test)
        prepare(gl)
        gl.colored_quad(BLUE, *LEFT, depth=-0.5)
        gl.glDisable(test)
        yield
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.glDepthMask(False)
        gl.glStencilMask(0xfe)
        gl.glClearColor(*BLUE)
        gl.glClear(GL.COLOR_BUFFER_BIT | bit)
        gl.glEnable(test)
        compare(gl)
        gl.colored_quad(RED)
    return masked


SCENES["masked_depth"] = masked_for(GL.DEPTH_TEST, GL.DEPTH_BUFFER_BIT, lambda gl: None,
                                        lambda gl: gl.glDepthFunc(GL.GREATER))
SCENES["masked_stencil"] = masked_for(GL.STENCIL_TEST, GL.STENCIL_BUFFER_BIT,
                                          lambda gl: gl.glStencilOp(GL.KEEP, GL.KEEP, GL.INCR),
                                          lambda gl: gl.glStencilFunc(GL.EQUAL, 1, 1))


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


SCENES.update({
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


@scene
def a_colour_left_by_a_primitive(gl):
    gl.glUseProgram(0)
    gl.glBegin(GL.POINTS)
    gl.glVertex2f(0, 0)
    gl.glColor3f(1, 0, 0)
    gl.glEnd()
    yield
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glColor3f(0, 1, 0)
    triangle(gl)
    gl.glPopAttrib()
    window(gl)
    triangle(gl)


@scene
def a_colour_that_a_pop_brings_back(gl):
    gl.glColor3f(1, 0, 0)
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glColor3f(0, 1, 0)
    triangle(gl)
    gl.glPopAttrib()
    yield
    triangle(gl)


@scene
def state_left_by_nested_display_lists(gl):
    texture = gl.texture(1, 1, b"\xff\0\0\xff")
    gl.glBindTexture(GL.TEXTURE_2D, 0)
    gl.glNewList(11, GL.COMPILE)
    triangle(gl)
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.glEnable(GL.TEXTURE_2D)
    gl.glScalef(0.5, 0.5, 1)
    gl.glEndList()
    gl.glNewList(2, GL.COMPILE)
    gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")
    gl.glEndList()
    gl.glListBase(10)
    gl.glCallList(2)
    yield
    triangle(gl)


@scene
def a_list_holds_the_vertices_of_its_making(gl):
    gl.glBindVertexArray(0)
    buffer = gl.buffer(GL.ARRAY_BUFFER, floats(-1, -1, 1, -1, 0, 1))
    gl.glVertexPointer(2, GL.FLOAT, 0, 0)
    gl.glEnableClientState(GL.VERTEX_ARRAY)
    gl.glNewList(1, GL.COMPILE)
    gl.glDrawArrays(GL.TRIANGLES, 0, 3)
    gl.glEndList()
    gl.glNamedBufferData(buffer, 24, bytes(24), GL.STATIC_DRAW)
    yield
    gl.glColor3f(1, 0, 0)
    gl.glCallList(1)


@scene
def a_material_keeps_the_colour_that_it_followed(gl):
    gl.glColorMaterial(GL.FRONT, GL.EMISSION)
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glColor3f(1, 0, 0)
    gl.glDisable(GL.COLOR_MATERIAL)
    yield
    gl.glColor3f(0, 0, 1)
    gl.glEnable(GL.LIGHTING)
    triangle(gl)


@scene
def a_raster_position_moved_by_a_bitmap(gl):
    gl.glColor3f(1, 0, 0)
    gl.glRasterPos2f(-1, -1)
    gl.glBitmap(0, 0, 0, 0, 4, 4, None)
    gl.glColor3f(0, 0, 1)
    yield
    gl.glBitmap(8, 1, 0, 0, 0, 0, b"\xff" * 4)


@scene
def a_function_without_a_rule(gl):
    texture, _ = red_target(gl)
    gl.glBindTexture(GL.TEXTURE_2D, 0)
    window(gl)
    gl.glBindMultiTextureEXT(GL.TEXTURE0, GL.TEXTURE_2D, texture)
    yield
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()


@pytest.mark.parametrize("name", SCENES)
def test_an_earlier_frame_shows(name):
    gl = GlScript(SIZE, SIZE, "compat")

    def dead_frame():
        window(gl)
        gl.colored_quad((0, 1, 0, 1), *RIGHT)
        gl.glUseProgram(0)
        gl.swap()
        window(gl)

    dead_frame()
    steps = SCENES[name](gl)
    next(steps)
    gl.swap()
    dead_frame()
    next(steps, None)
    gl.swap()
    fails = hasattr(SCENES[name], "fails")
    account, picture = assert_same_picture(gl.save("scene.trace"), may_have_errors=fails)
    assert picture.getextrema()[0][1] > 200, "the scene shows no red"
    assert account["fast_forwarded"] != fails and (account["calls_left_out"] == 0) == fails
    assert account["explanation"][0].startswith("Every call") == (name == "a_function_without_a_rule")
