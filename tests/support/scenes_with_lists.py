"""A frame of display lists, for the frame server and its page."""
from support.shots import BLUE, GREEN, RED
from support.trace_writer import GL, GlScript, floats

LEFT_HALF = [(-1, -1), (0, -1), (0, 1), (-1, 1)]


def immediate_quad(gl):
    gl.glBegin(GL.QUADS)
    for corner in LEFT_HALF:
        gl.glVertex2f(*corner)
    gl.glEnd()


def scene_with_lists():
    """Render 0 clears. Render 1 is a list that draws red on the left, and calls another for green on the right. Render
    2 calls that other list by glCallLists, 3 compiles and runs a blue one, and 4 is in immediate mode.
    Also returns the texture of each colour."""
    gl = GlScript(api="compat")
    textures = {color: gl.texture(8, 8, bytes([*color, 255]) * 64) for color in (RED, GREEN, BLUE)}
    gl.glEnable(GL.TEXTURE_2D)
    gl.glGenLists(3, result=10)
    gl.glNewList(11, GL.COMPILE)
    gl.glBindTexture(GL.TEXTURE_2D, textures[GREEN])
    immediate_quad(gl)
    gl.glEndList()
    gl.glNewList(10, GL.COMPILE)
    gl.glPushMatrix()
    gl.glBindTexture(GL.TEXTURE_2D, textures[RED])
    gl.glEnableClientState(GL.VERTEX_ARRAY)
    gl.glVertexPointer(2, GL.FLOAT, 0, floats(*sum(LEFT_HALF, ())), fake=True)
    gl.glDrawArrays(GL.QUADS, 0, 4)
    gl.glTranslatef(1, 0, 0)
    gl.glCallList(11)
    gl.glPopMatrix()
    gl.glEndList()
    for _ in range(2):
        gl.glBindTexture(GL.TEXTURE_2D, textures[BLUE])
        gl.clear()
        gl.glCallList(10)
        gl.glBindTexture(GL.TEXTURE_2D, textures[RED])
        gl.glListBase(10)
        gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")
        gl.glNewList(12, GL.COMPILE_AND_EXECUTE)
        gl.glBindTexture(GL.TEXTURE_2D, textures[BLUE])
        immediate_quad(gl)
        gl.glEndList()
        immediate_quad(gl)
        gl.swap()
    return gl, textures
