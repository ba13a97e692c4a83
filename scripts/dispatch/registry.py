"""Reads gl.xml and special_cases.toml into one description of every GL function."""
import re
import tomllib
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SPECIAL_CASES = Path(__file__).with_name("special_cases.toml")

TYPES = {
    "none": "void",
    "i8": "GLbyte GLchar GLcharARB",
    "u8": "GLubyte GLboolean",
    "i16": "GLshort",
    "u16": "GLushort GLhalfNV",
    "i32": "GLint GLsizei GLfixed GLclampx",
    "u32": "GLuint GLenum GLbitfield GLhandleARB",
    "i64": "GLint64 GLint64EXT",
    "u64": "GLuint64 GLuint64EXT",
    "f32": "GLfloat GLclampf",
    "f64": "GLdouble GLclampd",
    "word": "GLintptr GLintptrARB GLsizeiptr GLsizeiptrARB GLsync GLvdpauSurfaceNV GLeglImageOES GLeglClientBufferEXT "
            "GLDEBUGPROC GLDEBUGPROCAMD GLDEBUGPROCARB GLDEBUGPROCKHR GLVULKANPROCNV _cl_context _cl_event",
}
TYPE_OF = {name: kind for kind, names in TYPES.items() for name in names.split()}

XML_CLASSES = {"program pipeline": "pipeline"}


@dataclass
class Parameter:
    name: str
    c_type: str
    type: str  # Of the value, or of what it points to.
    pointers: int
    is_const: bool
    length: str
    xml_class: str
    object_class: str = "none"
    verbatim_reason: str = ""
    role: str = "value"


@dataclass
class Function:
    name: str
    result: Parameter
    parameters: list[Parameter]
    canonical: str
    providers: list[str] = field(default_factory=list)
    treatment: str = "replay"
    reason: str = ""
    render: str = "none"


class Patterns:
    """A table of special_cases.toml: the first key with a pattern that matches the whole text."""

    def __init__(self, table: dict[str, list[str]]) -> None:
        self.entries = [(key, re.compile("|".join(self.grouped(pattern) for pattern in patterns)))
                        for key, patterns in table.items()]

    @staticmethod
    def grouped(pattern: str) -> str:
        return "gl" + ":".join(f"(?:{part})" for part in pattern.split(":"))

    def find(self, text: str, default: str = "") -> str:
        return next((key for key, pattern in self.entries if pattern.fullmatch(text)), default)


def read_parameter(element: ElementTree.Element) -> Parameter:
    name = element.findtext("name", "")
    declaration = "".join(element.itertext())
    c_type = declaration[:declaration.rindex(name)] + ("*" if declaration.endswith("]") else "")
    base = next(word for word in re.findall(r"\w+", c_type) if word not in ("const", "struct"))
    return Parameter(name, base, TYPE_OF[base], c_type.count("*"), c_type.startswith("const"), element.get("len", ""),
                     element.get("class", ""))


def role_of(function: Function, parameter: Parameter) -> str:
    """How the replayer turns the recorded value into an argument. model/function.hpp describes each role."""
    names = {other.name for other in function.parameters}
    if parameter.object_class != "none":
        if parameter.pointers == 0 or parameter.type == "none":
            return "name"
        return "names" if parameter.is_const else "new_names"
    if parameter.pointers == 0:
        return "location" if parameter.name == "location" and "Uniform" in function.name else "value"
    if not parameter.is_const:
        return "output"
    if parameter.pointers == 2:
        return "pointers"
    if parameter.name == "pointer" and re.search("Pointer|InterleavedArrays", function.name):
        return "client_array"
    is_image = {"width", "type"} <= names and parameter.type == "none" and "Clear" not in function.name
    if function.name in ("glBitmap", "glPolygonStipple") or (is_image and "Separable" not in function.name):
        return "pixels"
    if parameter.name == "indices" and parameter.type == "none":
        return "indices"
    return "data" if parameter.type == "none" or parameter.c_type.startswith("GLchar") else "array"


def apply_special_cases(functions: dict[str, Function], cases: dict[str, Any]) -> None:
    treatments = Patterns({str(index): entry["functions"] for index, entry in enumerate(cases["treatment"])})
    renders, classes, verbatim, lengths, inputs = (
        Patterns(cases[key]) for key in ("render", "classes", "verbatim", "lengths", "inputs"))
    same_as = [(re.compile("gl" + pattern), "gl" + other) for pattern, other in cases["same_as"].items()]
    for function in functions.values():
        if index := treatments.find(function.name):
            entry = cases["treatment"][int(index)]
            function.treatment, function.reason = entry["as"], entry["reason"]
        function.render = renders.find(function.name, "none")
        for pattern, template in same_as:
            if (match := pattern.fullmatch(function.name)) and match.expand(template) in functions:
                function.canonical = match.expand(template)
        function.result.name = "return"
        for parameter in [function.result, *function.parameters]:
            key = f"{function.name}:{parameter.name}"
            from_xml = XML_CLASSES.get(parameter.xml_class, parameter.xml_class.replace(" ", "_") or "none")
            if parameter.c_type == "GLsync":
                from_xml = "sync"
            may_be_name = parameter.type in ("u32", "u64", "i32", "word") or parameter.pointers > 0
            parameter.object_class = classes.find(key, from_xml) if may_be_name else "none"
            parameter.verbatim_reason = verbatim.find(key)
            if parameter.pointers > 0:
                parameter.length = lengths.find(key, parameter.length)
        for parameter in function.parameters:
            parameter.role = inputs.find(f"{function.name}:{parameter.name}", role_of(function, parameter))


def read_functions(gl_xml: Path) -> dict[str, Function]:
    """Every function, in order of name."""
    root = ElementTree.parse(gl_xml).getroot()
    functions = {}
    for command in root.iterfind("commands/command"):
        result, *parameters = (read_parameter(part) for part in command if part.tag in ("proto", "param"))
        alias = command.find("alias")
        canonical = result.name if alias is None else alias.attrib["name"]
        functions[result.name] = Function(result.name, result, parameters, canonical)
    for provider in [*root.iterfind("feature"), *root.iterfind("extensions/extension")]:
        for name in sorted({command.attrib["name"] for command in provider.iterfind("require/command")}):
            functions[name].providers.append(provider.attrib["name"])
    apply_special_cases(functions, tomllib.loads(SPECIAL_CASES.read_text(encoding="utf-8")))
    for function in functions.values():
        while functions[function.canonical].canonical != function.canonical:
            function.canonical = functions[function.canonical].canonical
    return dict(sorted(functions.items()))
