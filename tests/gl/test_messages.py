"""A black picture comes with its reason, and with the call."""
import pytest

from support.fault_layer import FAULT_LAYER
from support.project import Project
from support.shots import BLACK, GREEN, rgba, shoot
from support.trace_writer import GL, GlScript


@pytest.mark.parametrize("options", [[], ["--backend", "DirectVulkan", "--lane", "inproc"],
                                     ["--library", FAULT_LAYER, "--env", "RETRACE_FAULT=mute_debug"]],
                         ids=["callback", "driver thread", "no callback"])
def test_a_gl_error_has_its_call_and_repeats_are_counted(options):
    gl = GlScript(api="core")
    gl.glDisable(GL.DEBUG_OUTPUT)  # The application's wish does not silence the driver.
    first = gl.glLineWidth(-1)
    gl.clear()
    gl.glLineWidth(-1)
    second = gl.glEnable(0x1234)
    gl.clear()
    messages = shoot(gl, *options, quiet=False).account["messages"]
    assert [(each["call"], each["function"], each["count"]) for each in messages] == [
        (first, "glLineWidth", 2), (second, "glEnable", 1)]
    assert "GL_INVALID_VALUE" in messages[0]["text"] and "GL_INVALID_ENUM" in messages[1]["text"]


def test_a_shader_that_needs_a_workaround_shows_its_log_and_passes_with_env():
    gl = GlScript(api="compat")
    gl.clear()
    gl.program("#version 120\nconst float one = 1.0;\n#extension GL_ARB_texture_rectangle : enable\n"
               "void main() { gl_FragColor = vec4(one, 0, 0, one); }",
               "#version 120\nvoid main() { gl_Position = gl_Vertex; }")
    compiled, linked = gl.last_call - 4, gl.last_call - 2
    gl.glRectf(-0.5, -0.5, 0.5, 0.5)
    gl.swap()
    project = Project("project")
    project.add("plain", gl)
    project.add("worked-around", gl, env={"allow_glsl_extension_directive_midshader": "true"})
    # Mesa's cache remembers that a source compiled, and not under which workaround.
    output = project.run(status=1, env={"MESA_SHADER_CACHE_DISABLE": "true"}).output
    assert project.statuses() == {"plain/DirectGLES": "fail", "worked-around/DirectGLES": "pass"}
    logs = {each["kind"]: each for each in project.result("plain")["messages"]}
    assert (logs["compile_log"]["call"], logs["link_log"]["call"]) == (compiled, linked)
    assert "#extension directive is not allowed" in logs["compile_log"]["text"]
    assert "#extension directive is not allowed" in output


def test_the_log_of_an_assembly_program():
    gl = GlScript(api="compat")
    source = "!!ARBfp1.0\nNONSENSE;\nEND"
    call = gl.glProgramStringARB(GL.FRAGMENT_PROGRAM_ARB, GL.PROGRAM_FORMAT_ASCII_ARB, len(source), source)
    [(at, log)] = shoot(gl, quiet=False).messages("compile_log")
    assert at == call and "line 2" in log


def test_a_framebuffer_that_was_complete_in_the_recording():
    gl = GlScript()
    gl.framebuffer()
    call = gl.glCheckFramebufferStatus(GL.FRAMEBUFFER, result=GL.FRAMEBUFFER_COMPLETE)
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    [(at, text)] = shoot(gl, quiet=False).messages("warning")
    assert at == call and "was complete in the recording" in text


def test_a_function_that_the_driver_lacks_names_its_extension():
    gl = GlScript(api="core")
    call = gl.glDrawMeshTasksNV(0, 1)
    shot = shoot(gl, quiet=False)
    [(at, text)] = shot.messages("warning")
    assert at == call and "it comes with GL_NV_mesh_shader" in text and shot.colors == {BLACK}


def test_functions_of_other_vendors_replay_as_their_equals():
    gl = GlScript(api="compat")
    gl.glGenVertexArraysAPPLE(1, [77])
    gl.glBindVertexArrayAPPLE(77)
    gl.glFlushMappedBufferRangeAPPLE(GL.ARRAY_BUFFER, 0, 4)
    gl.clear(1, 1, 1)
    gl.glEnable(GL.BLEND)
    gl.glBlendFunc(GL.ONE, GL.ONE)
    gl.call("glBlendEquationSeparateATI", {"rgb": int(GL.FUNC_REVERSE_SUBTRACT), "alpha": int(GL.FUNC_ADD)})
    gl.call("glGenQueriesANGLE", {"n": 1, "ids": [5]})
    gl.colored_quad(rgba((255, 0, 255)))
    gl.call("glFlushRenderAPPLE")
    gl.call("glAddSwapHintRectWIN", dict.fromkeys("xywh", 1))
    assert shoot(gl).colors == {GREEN}
