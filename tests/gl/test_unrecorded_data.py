"""Where apitrace did not record what a draw reads, a message names the call and spoils the picture."""
import pytest

from support.shots import BLUE, GREEN, rgba, shoot_both_ways
from support.trace_writer import GL, GlScript, floats

TRIANGLE = floats(-1, -1, 3, -1, -1, 3)
ADDRESS = 0x7f0000000000
PERSISTENT = GL.MAP_WRITE_BIT | GL.MAP_PERSISTENT_BIT


def scene():
    gl = GlScript(api="compat")
    gl.glColor3ub(*GREEN)
    gl.glEnableClientState(GL.VERTEX_ARRAY)
    return gl


def draw_by_elements(gl, elements=range(3)):
    gl.clear(*rgba(BLUE))
    gl.glBegin(GL.TRIANGLES)
    calls = [gl.glArrayElement(element) for element in elements]
    gl.glEnd()
    gl.swap()
    return calls


def vertices_in_buffer(gl):
    gl.buffer(GL.ARRAY_BUFFER, TRIANGLE)
    gl.glVertexPointer(2, GL.FLOAT, 0, 0)


@pytest.mark.parametrize("lacking", ["vertices", "colours", "second coordinates", "attribute"])
def test_an_element_of_an_array_that_was_never_recorded(lacking):
    gl = scene()
    if lacking != "vertices":
        vertices_in_buffer(gl)
    if lacking == "colours":
        gl.glEnableClientState(GL.COLOR_ARRAY)
    if lacking == "second coordinates":
        gl.glTexCoordPointer(2, GL.FLOAT, 0, 0)
        gl.glClientActiveTexture(GL.TEXTURE1)
        gl.glEnableClientState(GL.TEXTURE_COORD_ARRAY)
    if lacking == "attribute":
        gl.glEnableVertexAttribArray(3)
    first = draw_by_elements(gl)[0]
    shot = shoot_both_ways(gl)
    [(at, text)] = shot.spoilers
    assert at == first and "the trace lacks the vertex array" in text and shot.colors == {BLUE}


def test_elements_of_buffers_are_drawn():
    gl = scene()
    vertices_in_buffer(gl)
    gl.glPushClientAttrib(GL.CLIENT_VERTEX_ARRAY_BIT)
    gl.glEnableClientState(GL.COLOR_ARRAY)
    gl.glPopClientAttrib()
    draw_by_elements(gl)
    shot = shoot_both_ways(gl)
    assert shot.colors == {GREEN} and shot.account["messages"] == []


def test_elements_that_an_earlier_draw_recorded_are_drawn_and_doubted():
    gl = scene()
    gl.glVertexPointer(2, GL.FLOAT, 0, TRIANGLE, fake=True)
    gl.glDrawArrays(GL.TRIANGLES, 0, 3)
    calls = draw_by_elements(gl, [0, 1, 2, 100_000_000])
    shot = shoot_both_ways(gl)
    assert shot.colors == {GREEN} and [at for at, _ in shot.spoilers] == [calls[0], calls[3]]


def mapped_buffer(gl, target, access, data=None):
    buffer = gl.gen("Buffers")
    gl.glBindBuffer(target, buffer)
    gl.glBufferStorage(target, 24, data, access & ~GL.MAP_FLUSH_EXPLICIT_BIT | GL.DYNAMIC_STORAGE_BIT)
    gl.glMapBufferRange(target, 0, 24, access, result=ADDRESS)
    return buffer


def draw_frames(gl):
    for _ in range(2):
        gl.clear(*rgba(BLUE))
        gl.glDrawArrays(GL.TRIANGLES, 0, 3)
        gl.swap()


@pytest.mark.parametrize("flag", [0, GL.MAP_FLUSH_EXPLICIT_BIT, GL.MAP_COHERENT_BIT])
def test_a_draw_from_a_persistent_map_that_is_never_flushed(flag):
    gl = scene()
    buffer = mapped_buffer(gl, GL.ARRAY_BUFFER, PERSISTENT | flag)
    mapping = gl.last_call
    gl.glVertexPointer(2, GL.FLOAT, 0, 0)
    draw_frames(gl)
    [(_, text)] = shoot_both_ways(gl).spoilers
    assert f"it reads buffer {buffer}," in text and f"call {mapping} mapped it persistently" in text


@pytest.mark.parametrize("use", ["uniforms", "copy", "upload"])
def test_other_reads_of_such_a_map(use):
    gl = scene()
    vertices_in_buffer(gl)
    if use == "uniforms":
        gl.glBindBufferBase(GL.UNIFORM_BUFFER, 5, mapped_buffer(gl, GL.UNIFORM_BUFFER, PERSISTENT))
    elif use == "copy":
        mapped_buffer(gl, GL.COPY_READ_BUFFER, PERSISTENT)
        gl.glCopyBufferSubData(GL.COPY_READ_BUFFER, GL.ARRAY_BUFFER, 0, 0, 24)
    else:
        mapped_buffer(gl, GL.PIXEL_UNPACK_BUFFER, PERSISTENT)
        gl.texture(1, 1, 0)
        gl.glEnable(GL.TEXTURE_2D)
    draw_frames(gl)
    assert len(shoot_both_ways(gl).spoilers) == 1


@pytest.mark.parametrize("is_indirect", [False, True])
def test_only_an_indirect_draw_reads_the_buffer_of_its_arguments(is_indirect):
    gl = scene()
    vertices_in_buffer(gl)
    mapped_buffer(gl, GL.DRAW_INDIRECT_BUFFER, PERSISTENT)
    if is_indirect:
        gl.glDrawArraysIndirect(GL.TRIANGLES, 0)
    gl.glDrawArrays(GL.TRIANGLES, 0, 3)
    gl.swap()
    assert len(shoot_both_ways(gl).spoilers) == is_indirect


@pytest.mark.parametrize("source", ["flush", "storage", "upload", "earlier map", "another buffer"])
def test_a_map_whose_bytes_the_trace_has_or_does_not_need(source):
    gl = scene()
    access = PERSISTENT | (0 if source == "another buffer" else GL.MAP_FLUSH_EXPLICIT_BIT)
    mapped_buffer(gl, GL.ARRAY_BUFFER, access, TRIANGLE if source == "storage" else None)
    gl.glVertexPointer(2, GL.FLOAT, 0, 0)
    if source in ("flush", "earlier map"):
        gl.memcpy(ADDRESS, TRIANGLE)
        gl.glFlushMappedBufferRange(GL.ARRAY_BUFFER, 0, 24)
    if source == "earlier map":
        gl.glUnmapBuffer(GL.ARRAY_BUFFER, result=1)
        gl.glMapBufferRange(GL.ARRAY_BUFFER, 0, 24, access, result=ADDRESS)
    if source == "upload":
        gl.glBufferSubData(GL.ARRAY_BUFFER, 0, 24, TRIANGLE)
    if source == "another buffer":
        vertices_in_buffer(gl)
    draw_frames(gl)
    shot = shoot_both_ways(gl)
    assert shot.colors == {GREEN} and shot.account["messages"] == []
