"""Objects, state and bytes that no picture needs."""
import random

from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript, Pointer, floats
from support.trimming import trim_exactly

SIDE = 256
IMAGE_BYTES = SIDE * SIDE * 4


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def upload(gl, x, y, width, height):
    gl.glTexSubImage2D(GL.TEXTURE_2D, 0, x, y, width, height, GL.RGBA, GL.UNSIGNED_BYTE, bytes([x, y, 9, 255]) * (
        width * height))


def shown(gl):
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    gl.swap()
    return trim_exactly(gl.save("game.trace"))


def test_dead_frames_leave_nothing_behind():
    def record(frames):
        gl = GlScript(32, 32, "compat")
        for frame in range(frames):
            gl.glPushDebugGroup(GL.DEBUG_SOURCE_APPLICATION, 0, -1, "frame")
            gl.glPixelStorei(GL.UNPACK_ALIGNMENT, 1)
            texture = gl.texture(8, 8, noise(256, frame))
            framebuffer = gl.framebuffer(texture, depth=(8, 8))
            gl.glCheckFramebufferStatus(GL.FRAMEBUFFER, result=GL.FRAMEBUFFER_COMPLETE)
            gl.colored_quad((1, 0, 0, 1), -1, -1, 0, 0)
            gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
            gl.clear()
            program = gl.program(TEXTURE_FRAGMENT)
            gl.glPushMatrix()
            gl.quad()
            gl.glPopMatrix()
            gl.glGetError(result=GL.NO_ERROR)
            gl.glDeleteFramebuffers(1, [framebuffer])
            gl.glDeleteTextures(1, [texture])
            gl.glDeleteProgram(program)
            gl.glFenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0, result=0x100 + frame)
            gl.glClientWaitSync(0x100 + frame, 0, 0, result=GL.ALREADY_SIGNALED)
            gl.glDeleteSync(0x100 + frame)
            gl.glPopDebugGroup()
            gl.swap()
        return trim_exactly(gl.save("game.trace")).counts

    counts = record(12)
    assert counts == record(6)
    assert counts["glGenTextures"] == counts["glDeleteTextures"] == counts["glPushDebugGroup"] == 1
    assert counts["glPopDebugGroup"] == 1 and counts["glPopMatrix"] == counts["glPushMatrix"] > 0
    assert counts["glClientWaitSync"] == 2  # The first frame builds a program that the last one uses.
    assert counts["glLinkProgram"] == 2 and counts["glGetError"] > 0


def test_a_mistake_of_the_application_does_not_end_the_analysis():
    gl = GlScript(32, 32)
    gl.glBindTexture(GL.TEXTURE_3D, gl.texture(2, 2, noise(16)))
    for _ in range(5):
        gl.clear()
        gl.swap()
    assert shown(gl).counts["glClear"] <= 1


def test_a_texture_that_is_bound_and_not_sampled():
    gl = GlScript(32, 32)
    gl.glActiveTexture(GL.TEXTURE1)
    gl.texture(SIDE, SIDE, noise(IMAGE_BYTES))
    gl.glActiveTexture(GL.TEXTURE0)
    gl.texture(2, 2, noise(16))
    assert shown(gl).size < 10_000


def test_an_image_that_several_uploads_cover():
    gl = GlScript(SIDE, SIDE)
    gl.texture(SIDE, SIDE, noise(IMAGE_BYTES))
    gl.glTexSubImage2D(GL.TEXTURE_2D, 0, 8, 8, 200, 200, GL.RGBA, GL.UNSIGNED_BYTE, noise(160_000))
    for x, y in ((0, 0), (128, 0), (0, 128), (128, 128)):
        upload(gl, x, y, 128, 128)
    trimmed = shown(gl)
    assert trimmed.counts["glTexSubImage2D"] == 4
    assert [call for call in trimmed.calls if "glTexImage2D" in call][0].endswith("NULL)")


def test_an_atlas_that_is_filled_piece_by_piece_makes_its_mipmaps_once():
    gl = GlScript(32, 32)
    gl.texture(SIDE, SIDE, bytes(IMAGE_BYTES))
    gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.LINEAR_MIPMAP_LINEAR)
    for x in range(0, SIDE, 32):
        upload(gl, x, x, 32, 32)
        gl.glGenerateMipmap(GL.TEXTURE_2D)
    counts = shown(gl).counts
    assert (counts["glTexSubImage2D"], counts["glGenerateMipmap"]) == (8, 1)


def test_the_search_for_functions_is_left_out():
    gl = GlScript(32, 32)
    gl.egl("eglGetProcAddress", Pointer(0x1234), procname="glClear")
    gl.texture(2, 2, noise(16))
    assert "eglGetProcAddress" not in shown(gl).counts


def test_the_part_of_an_image_that_is_overwritten():
    gl = GlScript(SIDE, SIDE)
    gl.texture(SIDE, SIDE, noise(IMAGE_BYTES))
    upload(gl, 16, 8, 240, 240)
    assert IMAGE_BYTES // 10 < shown(gl).size < IMAGE_BYTES // 3


def test_bytes_that_are_read_before_they_are_overwritten_stay():
    gl = GlScript(SIDE, SIDE)
    gl.texture(SIDE, SIDE, noise(IMAGE_BYTES))
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    upload(gl, 0, 0, SIDE, 200)
    gl.quad(0, 0, 1, 1)
    gl.swap()
    assert trim_exactly(gl.save("game.trace")).size > IMAGE_BYTES


def test_ranges_of_a_buffer_and_writes_to_its_mapping():
    gl = GlScript(32, 32)
    gl.program()
    gl.glUniform4f(0, 1, 1, 0, 1)
    gl.buffer(GL.ARRAY_BUFFER, noise(100_000))
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, 64)
    gl.glEnableVertexAttribArray(0)
    for frame in range(10):
        size = 90_000 + frame
        gl.glMapBufferRange(GL.ARRAY_BUFFER, 64, size, GL.MAP_WRITE_BIT, result=0x100000)
        gl.memcpy(0x100000, floats(-1, -1, 1, -1, frame / 10, 1).ljust(size, b"\1"))
        gl.glUnmapBuffer(GL.ARRAY_BUFFER, result=True)
        gl.clear()
        gl.glDrawArrays(GL.TRIANGLES, 0, 3)
        gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"))
    assert trimmed.counts["memcpy"] == trimmed.counts["glMapBufferRange"] == trimmed.counts["glUnmapBuffer"] == 1
    assert 10_000 < trimmed.size < 30_000


def test_the_window_keeps_the_size_that_a_dead_frame_gave_it():
    gl = GlScript(32, 32)
    for side in (80, 48):
        gl.glViewport(0, 0, side, side)
        gl.clear(0, 0, 1)
        gl.colored_quad((1, 0, 0, 1))
        gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"))
    assert any("glViewport(0, 0, 80, 80)" in call for call in trimmed.calls)
