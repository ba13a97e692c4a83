"""Writes apitrace files for tests: TraceWriter knows the format, and GlScript knows GL.

    gl = GlScript(64, 64)
    gl.glClearColor(0, 1, 0, 1)
    call = gl.glClear(GL.COLOR_BUFFER_BIT)
    gl.swap()
    gl.save("green.trace")
"""
import ctypes
import functools
import gzip
import itertools
import struct
from collections import namedtuple
from pathlib import Path
from xml.etree import ElementTree

# Values. Besides these: None, bool, int, float (32 bits), str, bytes (a blob), and a list or tuple (an array).
Double = namedtuple("Double", "value")
Pointer = namedtuple("Pointer", "address")
Enum = namedtuple("Enum", "name value")
Bitmask = namedtuple("Bitmask", "value flags", defaults=[()])  # flags: ((name, value), ...)
Struct = namedtuple("Struct", "name members")  # members: {name: value}
Repr = namedtuple("Repr", "human machine")
Wide = namedtuple("Wide", "units")  # A str, or a list of code units.
Raw = namedtuple("Raw", "data")  # Bytes that stand in the file as they are.

CONTAINERS = ("snappy", "gzip", "brotli", "zstd", "zstd-seekable")
NOTHING = object()


def varint(number):
    data = bytearray()
    while number >= 0x80:
        data.append(number & 0x7f | 0x80)
        number >>= 7
    data.append(number)
    return bytes(data)


def _string(text):
    data = text.encode() if isinstance(text, str) else bytes(text)
    return varint(len(data)) + data


def _integer(number):
    return b"\x03" + varint(-number) if number < 0 else b"\x04" + varint(number)


def _compress_block(codec, data):
    size = ctypes.c_size_t(len(data) * 5 // 4 + 1024)
    output, length = ctypes.create_string_buffer(size.value), ctypes.c_size_t(len(data))
    if codec == "snappy":
        assert ctypes.CDLL("libsnappy.so.1").snappy_compress(data, length, output, ctypes.byref(size)) == 0
    elif codec == "brotli":
        encode = ctypes.CDLL("libbrotlienc.so.1").BrotliEncoderCompress
        assert encode(4, 22, 0, length, data, ctypes.byref(size), output)
    else:
        size.value = ctypes.CDLL("libzstd.so.1").ZSTD_compress(output, size, data, length, 1)
    return output.raw[:size.value]


def compress(data, container="snappy", chunk_size=1 << 20):
    """The file that holds the stream `data`."""
    if container == "gzip":
        return gzip.compress(data, 1, mtime=0)
    if container in ("brotli", "zstd"):
        return _compress_block(container, data)
    chunks = [data[start:start + chunk_size] for start in range(0, len(data), chunk_size)]
    if container == "snappy":
        blocks = (_compress_block("snappy", chunk) for chunk in chunks)
        return b"at" + b"".join(struct.pack("<I", len(block)) + block for block in blocks)
    assert container == "zstd-seekable", container
    frames = [_compress_block("zstd", chunk) for chunk in chunks]
    index = b"".join(struct.pack("<II", len(frame), len(chunk)) for frame, chunk in zip(frames, chunks))
    index += struct.pack("<IBI", len(frames), 0, 0x8f92eab1)
    return b"".join(frames) + struct.pack("<II", 0x184d2a5e, len(index)) + index


class TraceWriter:
    """Events in any order and of any version. `data` is the stream so far, which a test may damage."""

    def __init__(self, version=6, properties=None):
        self.version = version
        self.next_call = 0
        self.data = bytearray(varint(version))
        self._ids = {}
        if version >= 6:
            self.data += varint(version)
            self.data += b"".join(_string(name) + _string(value) for name, value in (properties or {}).items()) + b"\0"

    def enter(self, name, arguments=None, thread=0, fake=False, backtrace=()):
        """Returns the call's number. `arguments` maps names to values; NOTHING leaves one for leave().

        A backtrace is a list of (module, function, file, line, offset)."""
        arguments = arguments or {}
        self.data += b"\0" + (varint(thread) if self.version >= 4 else b"")
        self.data += self._signature("call", (name, *arguments), lambda: (
            _string(name) + varint(len(arguments)) + b"".join(map(_string, arguments))))
        if thread and self.version < 4:
            self.data += b"\x03" + varint(thread)
        self._arguments(enumerate(arguments.values()))
        if backtrace:
            self.data += b"\x04" + varint(len(backtrace)) + b"".join(map(self._frame, backtrace))
        self.data += b"\x05\x01\0" if fake and self.version >= 6 else b"\0"
        self.next_call += 1
        return self.next_call - 1

    def leave(self, number, result=NOTHING, outputs=None):
        """`outputs` maps the indices of arguments to their values."""
        self.data += b"\x01" + varint(number)
        self._arguments((outputs or {}).items())
        self.data += b"\0" if result is NOTHING else b"\x02" + self._value(result) + b"\0"
        return number

    def call(self, name, arguments=None, result=NOTHING, outputs=None, **options):
        return self.leave(self.enter(name, arguments, **options), result, outputs)

    def save(self, path, container="snappy", chunk_size=1 << 20):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(compress(bytes(self.data), container, chunk_size))
        return path

    def _signature(self, kind, key, spell_out):
        ids = self._ids.setdefault(kind, {})
        if key in ids:
            return varint(ids[key])
        ids[key] = len(ids)
        return varint(ids[key]) + spell_out()

    def _arguments(self, indexed):
        for index, value in indexed:
            if value is not NOTHING:
                self.data += b"\x01" + varint(index) + self._value(value)

    def _frame(self, frame):
        return self._signature("frame", frame, lambda: b"".join(
            bytes([tag]) + (_string if tag < 4 else varint)(part) for tag, part in enumerate(frame, 1)) + b"\0")

    def _value(self, value):
        match value:
            case None:
                return b"\0"
            case bool():
                return b"\x02" if value else b"\x01"
            case int():
                return _integer(value)
            case float():
                return b"\x05" + struct.pack("<f", value)
            case Double(number):
                return b"\x06" + struct.pack("<d", number)
            case str():
                return b"\x07" + _string(value)
            case bytes() | bytearray():
                return b"\x08" + _string(value)
            case Enum(name, number) if self.version < 3:
                return b"\x09" + self._signature("enum", value, lambda: _string(name) + _integer(number))
            case Enum(name, number):
                return b"\x09" + self._signature("enum", value, lambda: (
                    b"\x01" + _string(name) + _integer(number))) + _integer(number)
            case Bitmask(bits, flags):
                return b"\x0a" + self._signature("bitmask", flags, lambda: (
                    varint(len(flags)) + b"".join(_string(name) + varint(bit) for name, bit in flags))) + varint(bits)
            case Struct(name, members):
                signature = self._signature("struct", (name, *members), lambda: (
                    _string(name) + varint(len(members)) + b"".join(map(_string, members))))
                return b"\x0c" + signature + b"".join(map(self._value, members.values()))
            case Pointer(address):
                return b"\x0d" + varint(address) if address else b"\0"
            case Repr(human, machine):
                return b"\x0e" + self._value(human) + self._value(machine)
            case Wide(units):
                return b"\x0f" + varint(len(units)) + b"".join(
                    varint(ord(unit) if isinstance(unit, str) else unit) for unit in units)
            case Raw(data):
                return data
            case list() | tuple():
                return b"\x0b" + varint(len(value)) + b"".join(map(self._value, value))
        raise TypeError(f"a trace cannot hold {value!r}")


class Constant(int):
    """A GL constant that remembers its name."""
    name = ""


Parameter = namedtuple("Parameter", "name type is_pointer is_output")


@functools.cache
def _registry():
    """From gl.xml: {name: constant}, and {function: (result, parameters)}."""
    root = ElementTree.parse("/usr/share/khronos-api/gl.xml").getroot()
    constants = {}
    for entry in root.iterfind("enums/enum"):
        constant = constants[entry.get("name")] = Constant(entry.get("value"), 0)
        constant.name = entry.get("name")

    def parameter(node):
        text = "".join(node.itertext())
        return Parameter(node.findtext("name"), node.findtext("ptype", "void"), "*" in text,
                         "*" in text and "const" not in text)

    return constants, {command.findtext("proto/name"): (parameter(command.find("proto")),
                                                        [parameter(node) for node in command.iterfind("param")])
                       for command in root.iterfind("commands/command")}


class _Constants:
    def __getattr__(self, name):
        try:
            return _registry()[0]["GL_" + name]
        except KeyError:
            raise AttributeError(f"gl.xml has no GL_{name}") from None


GL = _Constants()


def floats(*numbers):
    return struct.pack(f"<{len(numbers)}f", *numbers)


def _typed(value, kind, is_pointer=False):
    """`value` as apitrace records a parameter of type `kind`."""
    if type(value) in (list, tuple):
        return [_typed(item, kind) for item in value]
    if not isinstance(value, (int, float)):
        return value
    if is_pointer or kind == "GLsync":
        return Pointer(value)
    if kind in ("GLfloat", "GLclampf"):
        return float(value)
    if kind in ("GLdouble", "GLclampd"):
        return Double(value)
    if kind == "GLbitfield":
        return Bitmask(int(value), ((value.name, int(value)),) if isinstance(value, Constant) else ())
    if kind == "GLboolean":
        return Enum("GL_TRUE" if value else "GL_FALSE", int(value))
    if isinstance(value, Constant):
        return Enum(value.name, int(value))
    return Enum(hex(value), value) if kind == "GLenum" else int(value)


QUAD_VERTEX = """
layout(location = 0) in vec3 position;
out vec2 uv;
void main() { uv = position.xy * 0.5 + 0.5; gl_Position = vec4(position, 1.0); }
"""
COLOR_FRAGMENT = "uniform vec4 color; out vec4 result; void main() { result = color; }"
TEXTURE_FRAGMENT = "uniform sampler2D image; in vec2 uv; out vec4 result; void main() { result = texture(image, uv); }"


class GlScript(TraceWriter):
    """A GL program as apitrace would have recorded it, in an EGL window. `api` is es2, es3, core or compat.

    Every function of gl.xml is a method that returns the call's number and takes result=, thread= and fake=.
    Bytes are a blob, a list is an array (for an output too), and a number given for a pointer is an offset.
    The helpers return the names that they make. `last_call` is the number of the latest call."""

    DISPLAY, CONFIG = Pointer(0xd15), Pointer(0xc0f)
    EGL_TRUE, EGL_NONE = Enum("EGL_TRUE", 1), Enum("EGL_NONE", 0x3038)

    def __init__(self, width=64, height=64, api="es3", version=6, pbuffer=False):
        super().__init__(version)
        self.width, self.height, self.api = width, height, api
        self.thread = 0  # Of calls that name none.
        self._handles = itertools.count(0x1000, 0x10)
        self._names = itertools.count(1)
        self._locations = {}
        self._quads = {}
        self._current = {}
        self._color_programs = {}
        self.egl("eglGetDisplay", self.DISPLAY, display_id=None)
        self.egl("eglInitialize", dpy=self.DISPLAY, major=[1], minor=[5])
        self.egl("eglChooseConfig", dpy=self.DISPLAY, attrib_list=[self.EGL_NONE], configs=[self.CONFIG],
                 config_size=1, num_config=[1])
        self.surface = self.create_surface(width, height, pbuffer)
        self.context = self.create_context()
        self.make_current(self.context)
        self.glViewport(0, 0, width, height, fake=True)
        self.glScissor(0, 0, width, height, fake=True)

    def __getattr__(self, name):
        if not name.startswith("gl") or name not in _registry()[1]:
            raise AttributeError(f"gl.xml has no {name}")
        returned, parameters = _registry()[1][name]

        def record(*values, result=NOTHING, thread=None, fake=False):
            assert len(values) == len(parameters), f"{name} takes {[each.name for each in parameters]}"
            typed = [_typed(value, each.type, each.is_pointer) for value, each in zip(values, parameters)]
            outputs = {index: value for index, value in enumerate(typed) if parameters[index].is_output}
            inputs = {each.name: NOTHING if each.is_output else value for value, each in zip(typed, parameters)}
            return self.call(name, inputs, _typed(result, returned.type, returned.is_pointer), outputs,
                             thread=self.thread if thread is None else thread, fake=fake)

        return record

    @property
    def last_call(self):
        return self.next_call - 1

    # The window system.

    def egl(self, function, result=EGL_TRUE, **arguments):
        return self.call(function, arguments, result, thread=self.thread)

    def create_surface(self, width=0, height=0, pbuffer=False):
        surface = Pointer(next(self._handles))
        if pbuffer:
            size = [Enum("EGL_WIDTH", 0x3057), width, Enum("EGL_HEIGHT", 0x3056), height, self.EGL_NONE]
            self.egl("eglCreatePbufferSurface", surface, dpy=self.DISPLAY, config=self.CONFIG, attrib_list=size)
        else:
            self.egl("eglCreateWindowSurface", surface, dpy=self.DISPLAY, config=self.CONFIG, win=surface,
                     attrib_list=[])
        return surface

    def create_context(self, share=None, api=None):
        major, minor, profile = {"es2": (2, 0, 0), "es3": (3, 1, 0), "core": (4, 3, 1), "compat": (4, 3, 2)}[
            api or self.api]
        attributes = [Enum("EGL_CONTEXT_MAJOR_VERSION", 0x3098), major,
                      Enum("EGL_CONTEXT_MINOR_VERSION", 0x30fb), minor]
        if profile:
            attributes += [Enum("EGL_CONTEXT_OPENGL_PROFILE_MASK", 0x30fd), profile]
        context = Pointer(next(self._handles))
        self.egl("eglBindAPI", api=Enum("EGL_OPENGL_API", 0x30a2) if profile else Enum("EGL_OPENGL_ES_API", 0x30a0))
        self.egl("eglCreateContext", context, dpy=self.DISPLAY, config=self.CONFIG, share_context=share,
                 attrib_list=attributes + [self.EGL_NONE])
        return context

    def make_current(self, context, surface=None):
        """On the thread `self.thread`. None releases its context."""
        surface = (surface or self.surface) if context else None
        self._current[self.thread] = context
        return self.egl("eglMakeCurrent", dpy=self.DISPLAY, draw=surface, read=surface, ctx=context)

    def swap(self, surface=None):
        return self.egl("eglSwapBuffers", dpy=self.DISPLAY, surface=surface or self.surface)

    def memcpy(self, address, data):
        """A write to mapped memory."""
        return self.call("memcpy", {"dest": Pointer(address), "src": data, "n": len(data)}, thread=self.thread,
                         fake=True)

    # Objects.

    def new_name(self):
        return next(self._names)

    def gen(self, kind):
        """gen("Textures") records glGenTextures."""
        name = self.new_name()
        getattr(self, "glGen" + kind)(1, [name])
        return name

    def shader(self, stage, source):
        """A source without #version gets the one that suits the API."""
        if not source.lstrip().startswith("#version"):
            source = {"es2": "#version 100\nprecision mediump float;\n", "core": "#version 430 core\n",
                      "es3": "#version 310 es\nprecision highp float;\n",
                      "compat": "#version 430 compatibility\n"}[self.api] + source
        shader = self.new_name()
        self.glCreateShader(stage, result=shader)
        self.glShaderSource(shader, 1, [source.lstrip()], None)
        self.glCompileShader(shader)
        return shader

    def program(self, fragment=COLOR_FRAGMENT, vertex=QUAD_VERTEX, compute=None, before_link=None):
        """Links a program, records that this worked, and uses it. `before_link` is called with its name."""
        stages = {GL.VERTEX_SHADER: vertex, GL.FRAGMENT_SHADER: fragment}
        program = self.new_name()
        self.glCreateProgram(result=program)
        for stage, source in ({GL.COMPUTE_SHADER: compute} if compute else stages).items():
            self.glAttachShader(program, self.shader(stage, source))
        if before_link:
            before_link(program)
        self.glLinkProgram(program)
        self.glGetProgramiv(program, GL.LINK_STATUS, [1])
        self.glUseProgram(program)
        return program

    def location(self, program, name):
        """Asks for a uniform's location the first time."""
        known = self._locations.setdefault(program, {})
        if name not in known:
            known[name] = 100 * len(known)
            self.glGetUniformLocation(program, name, result=known[name])
        return known[name]

    def buffer(self, target, data, usage=None):
        """Leaves it bound."""
        buffer = self.gen("Buffers")
        self.glBindBuffer(target, buffer)
        self.glBufferData(target, len(data), data, usage or GL.DYNAMIC_DRAW)
        return buffer

    def texture(self, width, height, pixels=None):
        """An RGBA8 texture with nearest filtering, left bound."""
        texture = self.gen("Textures")
        self.glBindTexture(GL.TEXTURE_2D, texture)
        self.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, width, height, 0, GL.RGBA, GL.UNSIGNED_BYTE, pixels)
        self.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.NEAREST)
        self.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAG_FILTER, GL.NEAREST)
        return texture

    def framebuffer(self, *textures, depth=None):
        """Leaves it bound. depth=(width, height) adds a depth and stencil renderbuffer."""
        framebuffer = self.gen("Framebuffers")
        self.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        for index, texture in enumerate(textures):
            self.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0 + index, GL.TEXTURE_2D, texture, 0)
        if len(textures) > 1:
            self.glDrawBuffers(len(textures), [GL.COLOR_ATTACHMENT0 + index for index in range(len(textures))])
        if depth:
            renderbuffer = self.gen("Renderbuffers")
            self.glBindRenderbuffer(GL.RENDERBUFFER, renderbuffer)
            self.glRenderbufferStorage(GL.RENDERBUFFER, GL.DEPTH24_STENCIL8, *depth)
            self.glFramebufferRenderbuffer(GL.FRAMEBUFFER, GL.DEPTH_STENCIL_ATTACHMENT, GL.RENDERBUFFER, renderbuffer)
        return framebuffer

    # Drawing. These return the number of the call that draws.

    def clear(self, red=0, green=0, blue=0, alpha=1):
        self.glClearColor(red, green, blue, alpha)
        return self.glClear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT)

    def quad(self, left=-1, bottom=-1, right=1, top=1, depth=0):
        """Draws a rectangle in clip coordinates with the current program, from attribute 0."""
        context = self._current[self.thread]
        if context not in self._quads:
            self._quads[context] = self.gen("VertexArrays"), self.gen("Buffers")
        array, buffer = self._quads[context]
        corners = floats(left, bottom, depth, right, bottom, depth, left, top, depth, right, top, depth)
        self.glBindVertexArray(array)
        self.glBindBuffer(GL.ARRAY_BUFFER, buffer)
        self.glBufferData(GL.ARRAY_BUFFER, len(corners), corners, GL.STREAM_DRAW)
        self.glVertexAttribPointer(0, 3, GL.FLOAT, False, 0, 0)
        self.glEnableVertexAttribArray(0)
        return self.glDrawArrays(GL.TRIANGLE_STRIP, 0, 4)

    def colored_quad(self, color, *bounds, **options):
        """A quad in one colour (red, green, blue, alpha), with a program of its own that stays in use."""
        context = self._current[self.thread]
        if context not in self._color_programs:
            self._color_programs[context] = self.program()
        program = self._color_programs[context]
        self.glUseProgram(program)
        self.glUniform4f(self.location(program, "color"), *color)
        return self.quad(*bounds, **options)
