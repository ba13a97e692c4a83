"""Uploads in the place of history."""
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import retrace
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript, floats
from support.trimming import assert_same_in_eglretrace, needs_apitrace, trim, trim_exactly

SIDE = 128
FRAMES = 200


def add_a_spot(gl, frame):
    gl.glEnable(GL.BLEND)
    gl.glBlendFunc(GL.ONE, GL.ONE)
    left, bottom = frame * 37 % 100 / 60 - 1, frame * 61 % 100 / 60 - 1
    gl.colored_quad((0.05, frame % 3 / 30, 0.01, 0), left, bottom, left + 0.5, bottom + 0.5)
    gl.glDisable(GL.BLEND)


def accumulate(gl, texture, fragment=TEXTURE_FRAGMENT, frames=FRAMES):
    """Returns the swaps."""
    framebuffer = gl.framebuffer(texture)
    gl.clear()
    program = gl.program(fragment)
    swaps = []
    for frame in range(frames):
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        add_a_spot(gl, frame)
        gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
        gl.glUseProgram(program)
        gl.quad()
        swaps.append(gl.swap())
    return swaps


@needs_apitrace
@pytest.mark.parametrize("api, kind", [("es3", "RGBA8"), ("core", "RGBA16F")])
def test_an_accumulating_texture(api, kind):
    gl = GlScript(SIDE, SIDE, api)
    texture = gl.texture(1, 1)
    gl.glTexStorage2D(GL.TEXTURE_2D, 1, getattr(GL, kind), SIDE, SIDE)
    gl.glPixelStorei(GL.UNPACK_ROW_LENGTH, 7)  # The upload must not heed these.
    gl.buffer(GL.PIXEL_UNPACK_BUFFER, bytes(4))
    accumulate(gl, texture)
    trimmed = trim_exactly(gl.save("game.trace"))
    assert trimmed.lines("Baked")[0].startswith(f"Baked texture {texture} (128x128 GL_{kind}): an upload")
    assert trimmed.counts["glDrawArrays"] == 2 and "no longer tested" in trimmed.text
    assert_same_in_eglretrace("game.trace", trimmed)


def test_history_is_kept_on_request_and_where_it_is_short():
    for frames, options in ((FRAMES, ["--keep-history"]), (5, [])):
        gl = GlScript(SIDE, SIDE)
        accumulate(gl, gl.texture(SIDE, SIDE), frames=frames)
        trimmed = trim(gl.save("game.trace"), "--explain", *options)
        assert not trimmed.lines("Baked") and trimmed.counts["glDrawArrays"] == frames + 1
        assert "It is 128x128 GL_RGBA8." in trimmed.text and "overwriting it: blending is on." in trimmed.text


def test_the_explanation_tells_of_what_is_then_baked_and_the_upload_is_no_part_of_the_frame():
    gl = GlScript(SIDE, SIDE)
    accumulate(gl, gl.texture(SIDE, SIDE))
    trimmed = trim(gl.save("game.trace"), "--explain")
    assert trimmed.lines("Baked") and "overwriting it: blending is on." in trimmed.text
    *_, loading, frame, _ = "\n".join(trimmed.calls).split("SwapBuffers")
    assert "TexSubImage" in loading and "TexSubImage" not in frame


def test_one_long_pass_is_baked_and_the_case_says_so():
    gl = GlScript(SIDE, SIDE)
    texture = gl.texture(SIDE, SIDE)
    gl.framebuffer(texture)
    gl.program("in vec2 uv; out vec4 result; const int kRays = 40;"
               "float ray(float at) { return sin(at * uv.x) * cos(at * uv.y); }"
               "void main() { result = vec4(0.5); for (int x = 0; x < kRays; ++x) for (int y = 0; y < kRays; ++y) {"
               "  result.x += ray(float(x + y)) / 500.0; } }")
    gl.quad()
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.swap()
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()
    gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"))
    assert trimmed.counts["glDrawArrays"] == 1 and "The render that made those contents is no longer" in trimmed.text
    retrace("add", "cases.yaml", "game.trace", "--backend", "DirectGLES")
    assert f"with texture {texture} baked" in Path("cases.yaml").read_text()


def test_each_target_gets_contents_of_its_own():
    gl = GlScript(SIDE, SIDE)
    swaps = accumulate(gl, gl.texture(SIDE, SIDE), frames=2 * FRAMES)
    trimmed = trim_exactly(gl.save("game.trace"), "--call", swaps[FRAMES], "--call", swaps[-1])
    assert len(trimmed.lines("Baked")) == 2 and trimmed.counts["glDrawArrays"] == 4


def test_contents_that_no_pixel_depends_on_become_zeros():
    gl = GlScript(SIDE, SIDE)
    accumulate(gl, gl.texture(SIDE, SIDE), TEXTURE_FRAGMENT.replace("uv); }", "uv) * 0.0; }"))
    assert "as zeros" in trim_exactly(gl.save("game.trace")).lines("Baked")[0]


@needs_apitrace
def test_trails_in_the_window():
    gl = GlScript(SIDE, SIDE, "core")
    gl.clear()
    gl.glScissor(0, 0, 100, 100)
    gl.glEnable(GL.SCISSOR_TEST)
    for frame in range(FRAMES):
        add_a_spot(gl, frame)
        gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"))
    assert trimmed.lines("Baked")[0].startswith("Baked the window's colour") and trimmed.counts["glDrawArrays"] == 1
    assert_same_in_eglretrace("game.trace", trimmed)


@pytest.mark.parametrize("is_drawn_over", [True, False])
def test_a_multisampled_renderbuffer_can_only_be_zeros(is_drawn_over):
    gl = GlScript(SIDE, SIDE, "core")
    framebuffer, samples = gl.framebuffer(), gl.gen("Renderbuffers")
    gl.glBindRenderbuffer(GL.RENDERBUFFER, samples)
    gl.glRenderbufferStorageMultisample(GL.RENDERBUFFER, 4, GL.RGBA8, SIDE, SIDE)
    gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, samples)
    gl.clear()
    for frame in range(FRAMES):
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        for half in ((-1, -1, 0.1, 1), (0, -1, 1, 1)) if is_drawn_over else ():
            gl.colored_quad((0, 0, 1, 1), *half)
        add_a_spot(gl, frame)
        gl.glBindFramebuffer(GL.DRAW_FRAMEBUFFER, 0)
        gl.glBlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, GL.COLOR_BUFFER_BIT, GL.NEAREST)
        gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"), keeps_more=not is_drawn_over)
    assert ("as zeros" if is_drawn_over else "the driver does not read it back") in trimmed.text


def test_particles_in_a_buffer():
    gl = GlScript(SIDE, SIDE, "es3")
    particles = gl.buffer(GL.ARRAY_BUFFER, floats(-1, -1, 0, -1, -0.5, 0))
    gl.glBindBufferBase(GL.SHADER_STORAGE_BUFFER, 0, particles)
    move = gl.program(compute="layout(local_size_x = 6) in; layout(std430, binding = 0) buffer B { float at[]; };"
                              "void main() { at[gl_LocalInvocationIndex] += 0.003; }")
    paint = gl.program()
    gl.glUniform4f(gl.location(paint, "color"), 1, 1, 1, 1)
    gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, 0)
    gl.glEnableVertexAttribArray(0)
    for _ in range(FRAMES):
        gl.glUseProgram(move)
        gl.glDispatchCompute(1, 1, 1)
        gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
        gl.glUseProgram(paint)
        gl.clear()
        gl.glDrawArrays(GL.TRIANGLES, 0, 3)
        gl.swap()
    trimmed = trim_exactly(gl.save("game.trace"))
    assert trimmed.lines("Baked")[0].startswith(f"Baked buffer {particles} (24 bytes)")
    assert trimmed.counts["glDispatchCompute"] == 1 and trimmed.counts["glMemoryBarrier"] == 2


def test_contents_that_differ_between_the_backends_keep_their_history(tmp_path):
    gl = GlScript(SIDE, SIDE)
    texture = gl.texture(SIDE, SIDE)
    accumulate(gl, texture)
    (tmp_path / "drivers.yaml").write_text(f"""version: 1
backends:
  Other:
    extends: DirectGLES
    library: "{FAULT_LAYER}"
    env: {{RETRACE_FAULT: "edit:color; }}=color * 2.0; }}"}}
cases: []
""")
    trimmed = trim(gl.save("game.trace"), "--manifest", "drivers.yaml", "--backend", "DirectGLES", "--backend", "Other")
    assert trimmed.lines("Kept") == [
        f"Kept the history of texture {texture}, since DirectGLES and Other give it different contents."]
    assert not trimmed.lines("Baked") and trimmed.counts["glDrawArrays"] == FRAMES + 1
