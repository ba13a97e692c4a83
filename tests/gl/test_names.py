"""Traces whose names and locations are not those that the driver hands out."""
import struct

import pytest

from support.fault_layer import FAULT_LAYER
from support.shots import BLACK, BLUE, GREEN, RED, WHITE, paint, rgba, shoot, stripe
from support.trace_writer import GL, QUAD_VERTEX, TEXTURE_FRAGMENT, GlScript, floats

VERSION = "#version 430 core\n"


@pytest.fixture(params=[[], ["--library", FAULT_LAYER, "--env", "RETRACE_FAULT=renumber"]], ids=["plain", "renumbered"])
def driver(request):
    return request.param


def fill_texture(gl, name, color):
    gl.glBindTexture(GL.TEXTURE_2D, name)
    gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, 1, 1, 0, GL.RGBA, GL.UNSIGNED_BYTE, bytes([*color, 255]))


def show_textures(gl, *names):
    gl.program(TEXTURE_FRAGMENT)
    for index, name in enumerate(names):
        gl.glBindTextures(0, 1, [name])
        gl.quad(*stripe(index, len(names)))


def test_a_name_that_the_application_chose_never_falls_on_another_object(driver):
    gl = GlScript(api="compat")
    gl.glGenTextures(2, [900, 901])  # The driver's are 1 and 2.
    for name, color in ((900, RED), (901, GREEN), (1, BLUE), (3, WHITE)):
        fill_texture(gl, name, color)
    gl.glGenTextures(1, [2])
    fill_texture(gl, 2, RED)
    show_textures(gl, 900, 901, 1, 3, 2)
    assert shoot(gl, *driver).stripes(5) == [RED, GREEN, BLUE, WHITE, RED]


def test_a_name_that_is_used_again_after_its_deletion(driver):
    gl = GlScript(api="core")
    gl.glGenTextures(2, [900, 901])
    fill_texture(gl, 900, BLUE)
    fill_texture(gl, 901, RED)
    gl.glDeleteTextures(1, [900])
    gl.glGenTextures(2, [902, 900])
    fill_texture(gl, 900, GREEN)
    fill_texture(gl, 902, WHITE)
    show_textures(gl, 900, 901, 902)
    assert shoot(gl, *driver).stripes(3) == [GREEN, RED, WHITE]


def test_the_class_of_a_name_may_follow_from_its_target(driver):
    gl = GlScript(api="core")
    gl.glGenTextures(1, [900])
    fill_texture(gl, 900, GREEN)
    gl.glGenRenderbuffers(2, [899, 900])
    gl.glBindRenderbuffer(GL.RENDERBUFFER, 900)
    gl.glRenderbufferStorage(GL.RENDERBUFFER, GL.RGBA8, 1, 1)
    gl.glObjectLabel(GL.RENDERBUFFER, 900, -1, "target")
    gl.glCopyImageSubData(900, GL.TEXTURE_2D, 0, 0, 0, 0, 900, GL.RENDERBUFFER, 0, 0, 0, 0, 1, 1, 1)
    gl.framebuffer()
    gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, 900)
    assert shoot(gl, *driver).colors == {GREEN}


def test_a_sync_is_no_foreign_pointer_and_ends_with_its_deletion():
    gl = GlScript()
    gl.glFenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0, result=0x7f0012345678)
    gl.glClientWaitSync(0x7f0012345678, 0, 0, result=GL.CONDITION_SATISFIED)
    gl.glDeleteSync(0x7f0012345678)
    gl.glFenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0, result=0x7f00aaaaaaaa)  # The driver may use the address again.
    stale = gl.glWaitSync(0x7f0012345678, 0, GL.TIMEOUT_IGNORED)
    gl.glWaitSync(0x7f00aaaaaaaa, 0, GL.TIMEOUT_IGNORED)
    assert [call for call, _ in shoot(gl, quiet=False).messages("gl_error")] == [stale]


def test_an_element_that_was_never_asked_for_follows_its_array(driver):
    gl = GlScript()
    program = gl.program("uniform float scale; uniform vec4 colors[3]; out vec4 result;"
                         "void main() { result = scale * colors[int(gl_FragCoord.x) * 3 / 64]; }")
    gl.glGetUniformLocation(program, "colors", result=40)
    gl.glGetUniformLocation(program, "scale", result=43)
    gl.glGetUniformLocation(program, "optimized_out_here", result=0)
    gl.glUniform1f(43, 1)
    for offset, color in enumerate([RED, GREEN, BLUE]):
        gl.glUniform4f(40 + offset, *rgba(color))
    gl.glUniform1f(0, 0)
    gl.quad()
    assert shoot(gl, *driver).stripes(3) == [RED, GREEN, BLUE]


def test_a_location_that_the_shader_fixes_stays_among_others_that_move():
    gl = GlScript(api="core")
    program = gl.program("layout(location = 9) uniform float blue;\nuniform float red, green[2];\nout vec4 result;"
                         "void main() { result = vec4(red, green[0] + green[1], blue, 1); }")
    gl.glGetUniformLocation(program, "red", result=5)
    gl.glGetUniformLocation(program, "green[0]", result=6)
    for location, value in ((5, 0.2), (7, 0.4), (9, 0.6)):
        gl.glUniform1f(location, value)
    gl.quad()
    assert shoot(gl).colors == {(51, 102, 153)}


def test_permuted_locations_under_a_program_pipeline(driver):
    gl = GlScript(api="core")
    vertex = QUAD_VERTEX.replace("void main", "out gl_PerVertex { vec4 gl_Position; }; uniform float z, w; void main")
    gl.glCreateShaderProgramv(GL.VERTEX_SHADER, 1, [VERSION + vertex.replace("position, 1.0", "position.xy, z, w")],
                              result=70)
    gl.glCreateShaderProgramv(GL.FRAGMENT_SHADER, 1, [
        VERSION + "uniform float r, g, b; out vec4 result; void main() { result = vec4(r, g, b, 1); }"], result=60)
    pipeline = gl.gen("ProgramPipelines")
    gl.glUseProgramStages(pipeline, GL.VERTEX_SHADER_BIT, 70)
    gl.glUseProgramStages(pipeline, GL.FRAGMENT_SHADER_BIT, 60)
    gl.glBindProgramPipeline(pipeline)
    for program, name, location in ((60, "r", 2), (60, "g", 0), (60, "b", 1), (70, "z", 1), (70, "w", 0)):
        gl.glGetUniformLocation(program, name, result=location)
    gl.glActiveShaderProgram(pipeline, 70)
    gl.glUniform1f(0, 1)
    gl.glProgramUniform1f(60, 1, 0.6)
    gl.glActiveShaderProgram(pipeline, 60)
    gl.glUniform1f(2, 0.2)
    gl.glUniform1f(0, 0.4)
    gl.quad()
    assert shoot(gl, *driver).colors == {(51, 102, 153)}


def test_a_location_that_was_learnt_by_listing_the_uniforms(driver):
    gl = GlScript(api="core")
    program = gl.program()
    gl.glGetProgramResourceiv(program, GL.UNIFORM, 3, 2, [GL.TYPE, GL.LOCATION], 2, None, [GL.FLOAT_VEC4, 77])
    gl.glGetProgramResourceName(program, GL.UNIFORM, 3, 100, None, "color")
    gl.glUniform4f(77, *rgba(GREEN))
    gl.quad()
    assert shoot(gl, *driver).colors == {GREEN}


@pytest.mark.parametrize("kind", ["uniform", "buffer"])
def test_block_indices(kind, driver):
    gl = GlScript(api="core")
    program = gl.program(f"{kind} Red {{ vec4 red; }}; {kind} Green {{ vec4 green; }}; out vec4 result;"
                         "void main() { result = vec4(red.x, green.x, 0, 1); }")
    target = GL.UNIFORM_BUFFER if kind == "uniform" else GL.SHADER_STORAGE_BUFFER
    for binding, (name, index, value) in enumerate([("Red", 7, 0.2), ("Green", 0, 0.4)], 1):
        if kind == "uniform":
            gl.glGetUniformBlockIndex(program, name, result=index)
            gl.glUniformBlockBinding(program, index, binding)
        else:
            gl.glGetProgramResourceIndex(program, GL.SHADER_STORAGE_BLOCK, name, result=index)
            gl.glShaderStorageBlockBinding(program, index, binding)
        gl.glBindBufferBase(target, binding, gl.buffer(target, floats(value, 0, 0, 0)))
    gl.quad()
    assert shoot(gl, *driver).colors == {(51, 102, 0)}


@pytest.mark.parametrize("locations", [(0, 1), (1, 0)])
def test_subroutines(locations):
    gl = GlScript(api="core")
    program = gl.program("subroutine float Level(); subroutine uniform Level red; subroutine uniform Level green;"
                         "subroutine(Level) float low() { return 0.2; } subroutine(Level) float high() { return 0.4; }"
                         "out vec4 result; void main() { result = vec4(red(), green(), 0, 1); }")
    for uniform, location, function, index in zip(("red", "green"), locations, ("low", "high"), (8, 5)):
        gl.glGetSubroutineUniformLocation(program, GL.FRAGMENT_SHADER, uniform, result=location)
        gl.glGetSubroutineIndex(program, GL.FRAGMENT_SHADER, function, result=index)
    gl.glUniformSubroutinesuiv(GL.FRAGMENT_SHADER, 2, [(8, 5)[locations.index(at)] for at in (0, 1)])
    gl.quad()
    assert shoot(gl).colors == {(51, 102, 0)}


def test_fake_calls_bind_attribute_locations():
    gl = GlScript(api="core")
    program = gl.program("in vec4 shade; out vec4 result; void main() { result = shade; }",
                         "in vec4 tint; in vec4 position; out vec4 shade;"
                         "void main() { shade = tint; gl_Position = position; }",
                         before_link=lambda name: [gl.glBindAttribLocation(name, 0, "position", fake=True),
                                                   gl.glBindAttribLocation(name, 5, "tint", fake=True)])
    gl.glGetAttribLocation(program, "tint", result=5)
    gl.glVertexAttrib4f(5, *rgba(GREEN))
    gl.quad()
    assert shoot(gl).colors == {GREEN}
    moved = gl.glGetAttribLocation(program, "tint", result=6)
    assert shoot(gl, quiet=False).messages("warning") == [
        (moved, "attribute tint is at location 5, and was at 6 in the recording")]


# Display lists. Each glyph paints a third of the window and moves on, as those of a font do.

def glyphs(gl, first, colors):
    gl.glGenLists(len(colors), result=first)
    for name, color in enumerate(colors, first):
        gl.glNewList(name, GL.COMPILE)
        paint(gl, color, *stripe(0, 3))
        gl.glTranslatef(2 / 3, 0, 0)
        gl.glEndList()


@pytest.mark.parametrize("kind, code", [(GL.UNSIGNED_BYTE, "<3B"), (GL.BYTE, "<3b"), (GL.SHORT, "<3h"),
                                        (GL.UNSIGNED_SHORT, "<3H"), (GL.UNSIGNED_INT, "<3I"), (GL.FLOAT, "<3f"),
                                        (getattr(GL, "2_BYTES"), ">3H"), (getattr(GL, "4_BYTES"), ">3I")])
def test_call_lists_holds_names_of_several_ranges(kind, code):
    gl = GlScript(api="compat")
    glyphs(gl, 100, [RED, GREEN])
    glyphs(gl, 2, [BLUE])
    gl.glCallLists(3, kind, struct.pack(code, 101, 2, 100))
    assert shoot(gl).stripes(3) == [GREEN, BLUE, RED]


def test_a_list_base_below_its_range_survives_glpopattrib():
    gl = GlScript(api="compat")
    glyphs(gl, 460, [WHITE] * 9)
    glyphs(gl, 500, [RED, GREEN, BLUE])
    gl.glListBase(500 - 32)
    gl.glPushAttrib(GL.LIST_BIT)
    gl.glListBase(460)
    gl.glPopAttrib()
    gl.glCallLists(3, GL.UNSIGNED_BYTE, bytes([34, 33, 32]))
    assert shoot(gl).stripes(3) == [BLUE, GREEN, RED]


@pytest.mark.parametrize("base, expected", [(60, [BLUE, GREEN, RED]), (80, [GREEN, BLACK, WHITE]),
                                            (0, [RED, RED, GREEN])])
def test_a_compiled_call_lists_takes_the_base_of_the_time_when_it_runs(base, expected):
    gl = GlScript(api="compat")
    glyphs(gl, 100, [RED, GREEN, BLUE])
    glyphs(gl, 120, [WHITE, BLACK, GREEN])
    glyphs(gl, 40, [GREEN, RED, RED])
    gl.glGenLists(1, result=7)
    gl.glNewList(7, GL.COMPILE)
    gl.glCallLists(3, GL.UNSIGNED_BYTE, bytes([42, 41, 40]))
    gl.glEndList()
    gl.glListBase(base)
    gl.glCallList(7)
    assert shoot(gl).stripes(3) == expected


def test_a_list_finds_another_that_was_deleted_and_made_again():
    gl = GlScript(api="compat")
    glyphs(gl, 100, [RED, RED, RED])
    gl.glNewList(1, GL.COMPILE)  # A name of the application's choice, which the driver has handed out for 100.
    gl.glListBase(100)
    gl.glCallLists(3, GL.UNSIGNED_BYTE, bytes([0, 1, 2]))
    gl.glEndList()
    gl.glDeleteLists(101, 2)
    glyphs(gl, 300, [BLUE])
    glyphs(gl, 101, [GREEN])
    gl.glCallList(1)
    assert shoot(gl).stripes(3) == [RED, GREEN, BLACK]


def test_a_uniform_in_a_list_belongs_to_the_program_of_the_list(driver):
    gl = GlScript(api="compat")
    program = gl.program()
    gl.glGetUniformLocation(program, "color", result=33)
    gl.glUseProgram(0)
    gl.glNewList(5, GL.COMPILE)
    gl.glUseProgram(program)
    gl.glUniform4f(33, *rgba(GREEN))
    gl.glEndList()
    gl.glCallList(5)
    gl.quad()
    assert shoot(gl, *driver).colors == {GREEN}
