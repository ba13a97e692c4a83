"""Walks gl.xml: every function is replayed or has a reason not to be, and every name in it is mapped."""
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import SOURCE
from support.shots import shoot
from support.trace_writer import GL, GlScript

sys.path.insert(0, str(SOURCE / "scripts" / "dispatch"))
from registry import read_functions  # noqa: E402

GL_XML = Path("/usr/share/khronos-api/gl.xml")
FUNCTIONS = read_functions(GL_XML)
REPLAYED = [function for function in FUNCTIONS.values() if function.treatment in ("replay", "optional")]

# Parameters of a type that can hold a name, and which hold none. One that a new gl.xml brings is not on this list.
PLAIN_NUMBERS = re.compile("|".join(rf"(?:{pattern})" for pattern in r"""
    \w+:(red|green|blue|alpha|color|[xyzw]|v[0-3]?|coords?|values?|params?|weights|factor|addr|address|code|rc)
    \w+:(\w*[iI]ndex|indices|buf|unit|stream|viewport|layer|colorNumber|maskNumber|\w+BlockBinding|focalPoint|\w*[gG]pu)
    \w+:(first|firstGlyph|start|end|count|range|size|width|height|components|samples|divisor|baseinstance|timeout)
    \w+:(num\w*|min(layer|level)|group_size_[xyz]|[xy]bits|\w*[oO]ffset|\w+ValueArray|\w+Features|focalPointsPerLayer)
    \w+:(mask|stencilClearTag|pConstantValue)
    gl\w+(FragmentOp[123]|SampleMap|PassTexCoord)ATI:\w+ gl(SampleMap|PassTexCoord|SetFragmentShaderConstant)ATI:\w+
    gl(Load|Push)Name:name glSelectBuffer:buffer glPushDebugGroup\w*:id glFramebufferPixelLocalStorageSizeEXT:target
    glGet(ProgramResource|Subroutine|UniformBlock)Index:return gl\w+NVX:return
    """.split()))


def test_the_table_holds_all_of_gl_xml():
    names = {name.text for name in ElementTree.parse(GL_XML).iterfind("commands/command/proto/name")}
    assert len(names) > 3000 and set(FUNCTIONS) == names
    assert [each.name for each in FUNCTIONS.values() if each.treatment != "replay" and not each.reason] == []


def test_of_gl_and_es_themselves_only_queries_and_debug_output_are_left_out():
    assert [function.name for function in FUNCTIONS.values()
            if function.treatment in ("skip", "unsupported") and any("VERSION" in each for each in function.providers)
            and not re.match("gl(Get|Is|AreTexturesResident|ValidateProgram|DebugMessage)", function.name)] == []


def test_every_parameter_that_can_hold_a_name_is_mapped_or_has_a_reason_not_to_be():
    unexplained = [
        f"{function.name}:{parameter.name}" for function in REPLAYED
        for parameter in (function.result, *function.parameters)
        if parameter.object_class == "none" and not parameter.verbatim_reason and (
            parameter.xml_class or parameter.c_type in ("GLuint", "GLuint64", "GLuint64EXT", "GLhandleARB", "GLsync")
            and not PLAIN_NUMBERS.fullmatch(f"{function.name}:{parameter.name}"))]
    assert unexplained == []


def test_new_names_are_the_last_argument():
    assert [function.name for function in REPLAYED
            if any(parameter.role == "new_names" for parameter in function.parameters[:-1])] == []


TRACED = {kind: 0x7000 + index for index, kind in enumerate([
    "buffer", "texture", "renderbuffer", "sampler", "framebuffer", "vertex_array", "query", "transform_feedback",
    "pipeline", "assembly_program", "program", "display_list"])}
TRACED_LOCATION = 0x7100
# Their handlers answer for the driver or wait for it, and have tests of their own.
HANDLED_APART = re.compile(r"gl(Get|Readn?Pixels|Gen[A-Z]|Create|(New|End)List$|Begin$|FrameTerminator|ListBase|"
                           r"ClearIndex|Test(Fence|Object)|EGLImage)")
# Where the driver lacks these, a plainer function gets their arguments, but for one count of samples.
STAND_INS = {
    "glRenderbufferStorageMultisampleCoverageNV": "glRenderbufferStorageMultisample",
    "glRenderbufferStorageMultisampleAdvancedAMD": "glRenderbufferStorageMultisample",
    "glNamedRenderbufferStorageMultisampleAdvancedAMD": "glNamedRenderbufferStorageMultisample",
    "glTexImage2DMultisampleCoverageNV": "glTexImage2DMultisample",
    "glTexImage3DMultisampleCoverageNV": "glTexImage3DMultisample",
    "glRenderbufferStorageMultisampleIMG": "glRenderbufferStorage",
    "glFramebufferTexture2DMultisampleEXT": "glFramebufferTexture2D",
    "glFramebufferTexture2DMultisampleIMG": "glFramebufferTexture2D",
    "glFramebufferTextureMultisampleMultiviewOVR": "glFramebufferTextureMultiviewOVR",
}


def make_one_of_each(gl):
    for kind, plural in zip(TRACED, "Buffers Textures Renderbuffers Samplers Framebuffers VertexArrays Queries "
                                    "TransformFeedbacks ProgramPipelines ProgramsARB".split()):
        getattr(gl, "glGen" + plural)(1, [TRACED[kind]])
    gl.glGenLists(1, result=TRACED["display_list"])
    gl.glCreateShaderProgramv(GL.FRAGMENT_SHADER, 1, ["uniform vec4 color; void main() { gl_FragColor = color; }"],
                              result=TRACED["program"])
    gl.glGetUniformLocation(TRACED["program"], "color", result=TRACED_LOCATION)
    gl.glUseProgram(TRACED["program"])


def recorded_value(function, parameter):
    if parameter.role == "location":
        return TRACED_LOCATION
    if parameter.pointers:
        return None
    if parameter.role == "name":
        return TRACED.get(parameter.object_class, TRACED["texture"] if "by_" in parameter.object_class else 0)
    return 1 if function.name == "glDeleteLists" else 0


@pytest.fixture
def heard():
    """Replays one call of each function into a layer that only writes down its integer arguments."""
    gl = GlScript(api="compat")
    make_one_of_each(gl)
    called = [function for function in REPLAYED if function.treatment == "replay"
              and not HANDLED_APART.match(function.name)]
    for function in called:
        gl.glClearIndex(0)
        getattr(gl, function.name)(*(recorded_value(function, parameter) for parameter in function.parameters))
    gl.glClearIndex(0)
    gl.glUseProgram(0)
    shoot(gl, "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=calls:calls.txt,swallow:glClearIndex", quiet=False)
    parts = re.split(r"^glClearIndex\b.*\n", Path("calls.txt").read_text(), flags=re.MULTILINE)[1:-1]
    return list(zip(called, ([line.split() for line in part.splitlines()] for part in parts), strict=True))


def test_each_function_reaches_the_driver_with_the_drivers_names(heard):
    names_seen = 0
    for function, lines in heard:
        expected = {function.canonical, STAND_INS.get(function.name)}
        words = [line[1:] for line in lines if FUNCTIONS[line[0]].canonical in expected]
        assert words, f"{function.name} did not reach the driver"
        integers = [each for each in function.parameters if each.pointers or each.type not in ("f32", "f64")]
        for parameter, word in zip(integers, words[-1]):
            if recorded_value(function, parameter) in (*TRACED.values(), TRACED_LOCATION):
                drivers = (1, 2) if parameter.role == "name" else (0,)
                assert int(word) & 0xFFFFFFFF in drivers, f"{function.name}:{parameter.name}"
                names_seen += 1
    assert len(heard) > 2000 and names_seen > 800
