"""Client arrays, mapped buffers, pixels and offsets; and the errors for a trace that holds too little."""
import struct
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER
from support.shots import BLACK, BLUE, GREEN, RED, WHITE, complaint, paint, rgba, shoot, stripe
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript, Pointer, floats

CORNERS = floats(-1, -1, 1, -1, -1, 1, 1, 1)
ADDRESS = 0x7f0000001000


def green_program(api="es3"):
    gl = GlScript(api=api)
    gl.glUniform4f(gl.location(gl.program(), "color"), *rgba(GREEN))
    gl.glEnableVertexAttribArray(0)
    return gl


def test_a_client_array_outlives_its_call():
    gl = green_program()
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, CORNERS, fake=True)
    for _ in range(3):  # Enough for the reader to use its memory again.
        gl.texture(1024, 1024, bytes(4 << 20))
    gl.glDrawElements(GL.TRIANGLE_STRIP, 4, GL.UNSIGNED_BYTE, bytes([0, 1, 2, 3]))
    assert shoot(gl).colors == {GREEN}


def test_each_texture_unit_has_its_own_client_array():
    gl = GlScript(api="compat")
    gl.program("out vec4 result; void main() { result = gl_Color; }",
               "void main() { gl_Position = gl_Vertex;"
               "gl_FrontColor = vec4(gl_MultiTexCoord0.x, gl_MultiTexCoord1.x, 0, 1); }")
    for unit, value in enumerate([0.2, 0.4]):
        gl.glClientActiveTexture(GL.TEXTURE0 + unit, fake=True)
        gl.glEnableClientState(GL.TEXTURE_COORD_ARRAY)
        gl.glTexCoordPointer(1, GL.FLOAT, 0, floats(*[value] * 4), fake=True)
    gl.glEnableClientState(GL.VERTEX_ARRAY)
    gl.glVertexPointer(2, GL.FLOAT, 0, CORNERS, fake=True)
    gl.glDrawArrays(GL.TRIANGLE_STRIP, 0, 4)
    assert shoot(gl).colors == {(51, 102, 0)}


def test_a_restart_index_is_no_vertex():
    gl = green_program("compat")
    gl.glEnable(GL.PRIMITIVE_RESTART)
    gl.glPrimitiveRestartIndex(99)
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, CORNERS, fake=True)
    gl.glDrawElements(GL.TRIANGLE_STRIP, 7, GL.UNSIGNED_BYTE, bytes([0, 1, 2, 99, 1, 2, 3]))
    assert shoot(gl).colors == {GREEN}


@pytest.mark.parametrize("instances, fits", [(4, True), (5, False)])
def test_an_instanced_client_array_is_measured_in_instances(instances, fits):
    gl = green_program()
    gl.glEnableVertexAttribArray(1)
    gl.glVertexAttribDivisor(1, 2)
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, CORNERS, fake=True)
    gl.glVertexAttribPointer(1, 1, GL.FLOAT, False, 0, floats(0, 0), fake=True)
    gl.glDrawArraysInstanced(GL.TRIANGLE_STRIP, 0, 4, instances)
    assert shoot(gl).colors == {GREEN} if fits else "holds 2 instances, and the draw reads 3" in complaint(gl)


def client_draw(gl, draw):
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, CORNERS, fake=True)
    draw()


@pytest.mark.parametrize("record, cause", [
    (lambda gl: gl.glBufferData(GL.ARRAY_BUFFER, 1 << 20, bytes(16), GL.STATIC_DRAW),
     "`data` holds 16 bytes, and the call reads 1048576"),
    (lambda gl: gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGB, 3, 3, 0, GL.RGB, GL.UNSIGNED_BYTE, bytes(27)),
     "`pixels` holds 27 bytes, and the call reads 33"),
    (lambda gl: gl.glCompressedTexImage2D(GL.TEXTURE_2D, 0, GL.COMPRESSED_RED_RGTC1, 8, 8, 0, 32, bytes(8)),
     "`data` holds 8 bytes, and the call reads 32"),
    (lambda gl: gl.glUniformMatrix4fv(0, 2, False, [0] * 16), "`value` holds 16 values, and the call reads 32"),
    (lambda gl: gl.glDrawElements(GL.POINTS, 9, GL.UNSIGNED_SHORT, bytes(4)), "holds 4 bytes, and the call reads 18"),
    (lambda gl: gl.glShaderSource(1, 3, ["a"], None), "`string` holds 1 values, and the call reads 3"),
    (lambda gl: gl.glCallLists(3, GL.INT, bytes(4)), "`lists` holds 4 bytes, and the call reads 12"),
    (lambda gl: gl.glPolygonStipple([255] * 8), "`mask` holds 8 bytes, and the call reads 128"),
    (lambda gl: gl.glMap1f(GL.MAP1_VERTEX_3, 0, 1, 4, 2, [0] * 6), "`points` holds 6 values, and the call reads 7"),
    (lambda gl: client_draw(gl, lambda: gl.glDrawArrays(GL.POINTS, 2, 3)), "holds 4 vertices, and the draw reads 5"),
    (lambda gl: client_draw(gl, lambda: gl.glDrawElements(GL.POINTS, 1, GL.UNSIGNED_BYTE, bytes([200]))),
     "holds 4 vertices, and the draw reads 201"),
    (lambda gl: gl.glDrawArraysIndirect(GL.POINTS, ADDRESS), "points to memory of the recorded process"),
    (lambda gl: gl.memcpy(ADDRESS, b"stray"), "writes to 0x7f0000001000, where no buffer is mapped"),
    (lambda gl: gl.glMapBuffer(GL.ARRAY_BUFFER, GL.WRITE_ONLY, result=ADDRESS), "the driver refuses to map"),
    (lambda gl: gl.glVDPAUFiniNV(), "cannot be replayed: it needs an object of another API"),
    (lambda gl: gl.call("Direct3DCreate9"), "it is no function of OpenGL")])
def test_what_cannot_be_replayed_is_an_error_at_its_call(record, cause):
    gl = green_program("compat")
    record(gl)
    message = complaint(gl)
    assert f"script.trace: call {gl.last_call} (" in message and cause in message


@pytest.mark.parametrize("record", [
    lambda gl: gl.glMapBuffer(GL.ARRAY_BUFFER, GL.READ_ONLY, result=ADDRESS),
    lambda gl: gl.glMapBufferRange(GL.ARRAY_BUFFER, 0, 4, GL.MAP_READ_BIT, result=ADDRESS)])
def test_a_replay_goes_on_without_a_mapping_that_is_only_read(record):
    gl = GlScript(api="compat")
    record(gl)
    paint(gl, GREEN)
    shot = shoot(gl, quiet=False)
    assert shot.colors == {GREEN} and "the driver refuses to map" in str(shot.account["messages"])


def mapped_corners(access):
    """The second half of a buffer is mapped at ADDRESS, and will be drawn."""
    gl = green_program("compat")
    gl.glBindBuffer(GL.ARRAY_BUFFER, gl.gen("Buffers"))
    gl.glBufferStorage(GL.ARRAY_BUFFER, 64, None, access)
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, 32)
    gl.glMapBufferRange(GL.ARRAY_BUFFER, 32, 32, access, result=ADDRESS)
    return gl


def test_writes_land_anywhere_in_a_mapping_and_nowhere_else():
    gl = mapped_corners(GL.MAP_WRITE_BIT)
    gl.memcpy(ADDRESS + 8, CORNERS[8:])
    gl.memcpy(ADDRESS, CORNERS[:8])
    gl.glUnmapBuffer(GL.ARRAY_BUFFER, result=True)
    gl.glDrawArrays(GL.TRIANGLE_STRIP, 0, 4)
    assert shoot(gl).colors == {GREEN}
    gl.memcpy(ADDRESS, CORNERS)
    assert "where no buffer is mapped" in complaint(gl)

    gl = mapped_corners(GL.MAP_WRITE_BIT)
    gl.memcpy(ADDRESS + 8, CORNERS)
    assert "32 bytes at offset 8 run past the end of a mapping of 32 bytes" in complaint(gl)


def test_the_stray_writes_that_apitrace_records_for_a_coherent_mapping_are_left_out():
    gl = mapped_corners(GL.MAP_WRITE_BIT | GL.MAP_PERSISTENT_BIT | GL.MAP_COHERENT_BIT)
    stray = gl.memcpy(ADDRESS + (1 << 20), bytes(32))
    gl.memcpy(ADDRESS, CORNERS)
    gl.glDrawArrays(GL.TRIANGLE_STRIP, 0, 4)
    shot = shoot(gl, quiet=False)
    assert shot.colors == {GREEN} and [call for call, _ in shot.messages("warning")] == [stray]


def test_pinned_memory_outlives_its_call():
    gl = green_program("compat")
    buffer = gl.buffer(GL.EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD, CORNERS)
    gl.texture(4, 4, bytes(64))
    gl.glBindBuffer(GL.ARRAY_BUFFER, buffer)
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, 0)
    gl.glDrawArrays(GL.TRIANGLE_STRIP, 0, 4)
    assert shoot(gl).colors == {GREEN}


def test_unpack_row_length_and_skips():
    gl = GlScript()
    for name, value in ((GL.UNPACK_ROW_LENGTH, 5), (GL.UNPACK_SKIP_ROWS, 1), (GL.UNPACK_SKIP_PIXELS, 2)):
        gl.glPixelStorei(name, value)
    pixels = bytes(4 * 7) + bytes([*RED, 255, *GREEN, 255])  # apitrace records nothing after the last pixel.
    gl.texture(2, 1, pixels)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    assert shoot(gl).stripes(2) == [RED, GREEN]
    gl.glTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 2, 1, GL.RGBA, GL.UNSIGNED_BYTE, pixels[1:])
    assert "holds 35 bytes, and the call reads 36" in complaint(gl)


def test_a_polygon_stipple_is_recorded_as_an_array():
    gl = GlScript(32, 32, api="compat")
    gl.glPolygonStipple([255, 255, 0, 0] * 32)
    gl.glEnable(GL.POLYGON_STIPPLE)
    paint(gl, WHITE)
    assert shoot(gl).stripes(2) == [WHITE, BLACK]


def test_pack_and_unpack_take_offsets_into_buffers():
    gl = GlScript()
    buffer = gl.buffer(GL.PIXEL_PACK_BUFFER, bytes(16))
    for offset, color in ((8, RED), (12, BLUE)):
        gl.clear(*rgba(color))
        gl.glReadPixels(0, 0, 1, 1, GL.RGBA, GL.UNSIGNED_BYTE, offset)
    gl.glBindBuffer(GL.PIXEL_UNPACK_BUFFER, buffer)
    gl.texture(2, 1, 8)
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    assert shoot(gl).stripes(2) == [RED, BLUE]


def test_a_read_of_8192x4096_pixels():
    gl = GlScript()
    gl.framebuffer(gl.texture(8192, 4096))
    gl.glReadPixels(0, 0, 8192, 4096, GL.RGBA, GL.UNSIGNED_BYTE, ADDRESS)
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.clear(*rgba(GREEN))
    assert shoot(gl).colors == {GREEN}


def test_a_query_result_goes_to_its_buffer():
    gl = GlScript(8, 8, api="core")
    query = gl.gen("Queries")
    gl.glBeginQuery(GL.SAMPLES_PASSED, query)
    gl.colored_quad(rgba(WHITE), *stripe(0, 2))
    gl.glEndQuery(GL.SAMPLES_PASSED)
    buffer = gl.buffer(GL.QUERY_BUFFER, bytes(8))
    gl.glGetQueryObjectuiv(query, GL.QUERY_RESULT, 4)
    gl.glBindBuffer(GL.PIXEL_UNPACK_BUFFER, buffer)
    gl.framebuffer(gl.texture(1, 1, 4))
    assert shoot(gl).colors == {(32, 0, 0)}


def test_a_feedback_buffer_outlives_its_call():
    gl = GlScript(api="compat")
    gl.glFeedbackBuffer(1 << 16, getattr(GL, "3D_COLOR"), Pointer(ADDRESS))
    gl.glRenderMode(GL.FEEDBACK, result=0)
    for _ in range(100):
        paint(gl, RED)
    gl.glRenderMode(GL.RENDER, result=0)
    paint(gl, GREEN, *stripe(0, 2))
    assert shoot(gl).stripes(2) == [GREEN, BLACK]


def calls_that_reach_the_driver(gl, after):
    shoot(gl, "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=calls:calls.txt")
    calls = Path("calls.txt").read_text().split()
    return calls[calls.index(after) + 1:]


@pytest.mark.parametrize("status, waits", [(GL.SIGNALED, True), (GL.UNSIGNALED, False)])
def test_a_fence_that_the_recording_saw_signalled_is_waited_for(status, waits):
    gl = GlScript()
    gl.glFenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0, result=0x77)
    gl.glGetSynciv(0x77, GL.SYNC_STATUS, 1, None, [status])
    assert ("glClientWaitSync" in calls_that_reach_the_driver(gl, "glFenceSync")) == waits


def test_a_switch_of_threads_flushes_and_an_egl_fence_of_another_context_is_waited_for():
    gl = GlScript()
    gl.egl("eglCreateSyncKHR", Pointer(0x77), dpy=gl.DISPLAY, type=0x30F9, attrib_list=None)
    gl.glLineWidth(1)
    gl.thread = 1
    gl.make_current(gl.create_context(share=gl.context))
    gl.egl("eglWaitSyncKHR", dpy=gl.DISPLAY, sync=Pointer(0x77), flags=0)
    calls = calls_that_reach_the_driver(gl, "glLineWidth")
    assert calls[0] == "glFlush" and "glFinish" in calls


def test_multi_draw_indices_come_as_blobs():
    gl = green_program("compat")
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, CORNERS, fake=True)
    gl.glMultiDrawElements(GL.TRIANGLES, [3, 3], GL.UNSIGNED_SHORT,
                           [struct.pack("<3H", 0, 1, 2), struct.pack("<3H", 1, 2, 3)], 2)
    assert shoot(gl).colors == {GREEN}
