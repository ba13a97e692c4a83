"""Writes the fault layer's GL exports from gl.xml: generate_exports.py GL_XML OUTPUT.

It finds object names by rules of its own, so that it can catch a parameter which the replayer's tables miss."""
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

CLASSES = {"buffer", "framebuffer", "program", "program pipeline", "query", "renderbuffer", "sampler", "shader",
           "texture", "transform feedback", "vertex array"}
NAME_PARAMETER = re.compile(r"(buffer|(read|write)Buffer|(read|draw)?[fF]ramebuffer|program|pipeline|renderbuffer|"
                            r"sampler|shader|(orig)?texture|vaobj|xfb|(src|dst)Name)s?")
LABELS = re.compile(r"gl(Get)?ObjectLabel|glLabelObject")
BY_ID = re.compile(r"Quer(y|ies)|ConditionalRender|TransformFeedback")
DRAWS = re.compile(r"gl(Multi)?Draw(Arrays|Elements|RangeElements|TransformFeedback|Pixels)|glCallLists?$")
MAY_LACK = re.compile(r"gl(DrawArrays|DrawElements|Uniform4f|MapBufferRange)")
UNIFORMS = re.compile(r"gl(Program|Get|Getn)?Uniform(?!Subroutine)")
BINDINGS = re.compile(r"GL_(\w+_BUFFER_BINDING|TEXTURE_BINDING_\w+|(\w+_)?(FRAME|RENDER)BUFFER_BINDING|"
                      r"(VERTEX_ARRAY|SAMPLER|PROGRAM_PIPELINE|TRANSFORM_FEEDBACK)_BINDING|(CURRENT|ACTIVE)_PROGRAM|"
                      r"(VERTEX|FRAGMENT|GEOMETRY|COMPUTE|TESS_CONTROL|TESS_EVALUATION)_SHADER|CURRENT_QUERY|"
                      r"FRAMEBUFFER_ATTACHMENT_OBJECT_NAME|IMAGE_BINDING_NAME|TEXTURE_BUFFER_DATA_STORE_BINDING|"
                      r"VERTEX_BINDING_BUFFER)")


def text_of(element):
    return " ".join("".join(element.itertext()).split())


def holds_names(function, element):
    kind, name = element.findtext("ptype"), element.findtext("name")
    if kind == "GLhandleARB":
        return True
    if kind != "GLuint":
        return False
    if element.tag == "proto":
        return function.startswith(("glCreateShader", "glCreateProgram"))
    is_labelled = name in ("name", "object") and LABELS.match(function)
    is_id = name in ("id", "ids") and BY_ID.search(function)
    return element.get("class") in CLASSES or NAME_PARAMETER.fullmatch(name) or is_labelled or is_id


def export(command):
    prototype, parameters = command.find("proto"), command.findall("param")
    function = prototype.findtext("name")
    names = [parameter.findtext("name") for parameter in parameters]
    count = next((name for name in ("maxCount", "n", "count") if name in names), None)
    arguments, after = [], []
    for parameter, name in zip(parameters, names):
        text, argument = text_of(parameter), name
        if holds_names(function, parameter):
            if "*" not in text:
                argument = f"other_name({name})"
                if name in ("shader", "program"):
                    argument = f"numbered_for_driver({str(name == 'shader').lower()}, {name})"
            elif count and "const" in text:
                argument = f"OtherNames({count}, {name}).get()"
            elif count and text_of(prototype).startswith("void"):
                after.append(f"other_names({count}, {name});")
        elif text == "GLint location" and UNIFORMS.match(function):
            argument = "location_for_driver(location)"
        elif text.startswith("GLint *") and function.startswith("glGet") and name == names[-1]:
            asked = "pname" if "pname" in names else "target" if "i_v" in function else None
            if asked:
                after.append(f"if (is_binding({asked})) other_names(1, reinterpret_cast<GLuint*>({name}));")
        arguments.append(argument)

    call = f'reinterpret_cast<decltype(&{function})>(next_function("{function}", resolved))({", ".join(arguments)})'
    if function.startswith("glGetUniformLocation"):
        body = f"return location_for_caller({call});"
    elif holds_names(function, prototype):
        body = f"return numbered_for_caller({str(function == 'glCreateShader').lower()}, {call});"
    elif DRAWS.match(function):
        body = f"if (const Draw draw; draw.runs()) {call};"
    elif after and text_of(prototype).startswith("void "):
        body = f"{call}; {' '.join(after)}"
    else:
        body = f"return {call};"
    signature = f"{text_of(prototype)}({', '.join(map(text_of, parameters))})"
    body = f"{{ static void* resolved; {body} }}"
    if not MAY_LACK.match(function):
        return f"FAULT_LAYER_EXPORT {signature} {body}"
    # An indirect function is looked up when dlsym() asks for it, and may then be null.
    return (f'FAULT_LAYER_EXPORT {signature} __attribute__((ifunc("find_{function}")));\n'
            f'static {signature.replace(function, "own_" + function)} {body}\n'
            f'extern "C" decltype(&{function}) find_{function}() '
            f'{{ return lacks("{function}") ? nullptr : own_{function}; }}')


def main(registry_path, output):
    registry = ElementTree.parse(registry_path).getroot()
    bindings = {int(enum.get("value"), 0) for enum in registry.iterfind("enums/enum")
                if BINDINGS.fullmatch(enum.get("name"))}
    lines = ["// NOLINTBEGIN", '#include "layer/exports.hpp"', "using namespace fault_layer;"]
    lines += ["".join(each.itertext()) for each in registry.iterfind("types/type") if each.get("api") is None]
    cases = " ".join(f"case {value}:" for value in sorted(bindings))
    lines.append(f"static bool is_binding(GLenum name) {{ switch (name) {{ {cases} return true; }} return false; }}")
    lines += map(export, registry.iterfind("commands/command"))
    Path(output).write_text("\n".join(lines) + "\n// NOLINTEND\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
