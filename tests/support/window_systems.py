"""GlScripts that were recorded on GLX, WGL and CGL. Each method writes what an application there would call."""
import itertools

from support.trace_writer import GlScript, Pointer, Struct, TraceWriter

ARB_MAJOR, ARB_MINOR, ARB_PROFILE = 0x2091, 0x2092, 0x9126


def arb_attributes(version, profile=None):
    return [ARB_MAJOR, version[0], ARB_MINOR, version[1], *([ARB_PROFILE, profile] if profile else []), 0]


class BareScript(GlScript):
    """Starts without a window or a context. `api` only chooses the version line of shaders."""

    def __init__(self, api="compat"):
        TraceWriter.__init__(self)
        self.api, self.thread = api, 0
        self._handles, self._names = itertools.count(0x1000, 0x10), itertools.count(1)
        self._locations, self._quads, self._current, self._color_programs = {}, {}, {}, {}

    def handle(self):
        return Pointer(next(self._handles))

    def system(self, function, result, *arguments):
        self.call(function, {f"argument{index}": each for index, each in enumerate(arguments)}, result,
                  thread=self.thread)
        return result

    def enter_window(self, context, width=64, height=64, **how):
        self.make_current(context, **how)
        self.glViewport(0, 0, width, height, fake=True)
        self.glScissor(0, 0, width, height, fake=True)
        return context


class GlxScript(BareScript):
    WINDOW = 0x200001

    def visual(self, number=0x21):
        return [Struct("XVisualInfo", {"visual": self.handle(), "visualid": number})]

    def choose_config(self, *attributes):
        return self.system("glXChooseFBConfig", [self.handle()], self.DISPLAY, 0, [*attributes, 0], [1])[0]

    def create_context(self, config=None, share=None, attributes=None):
        config = config or self.CONFIG
        if attributes:
            return self.system("glXCreateContextAttribsARB", self.handle(), self.DISPLAY, config, share, 1, attributes)
        return self.system("glXCreateNewContext", self.handle(), self.DISPLAY, config, 0x8014, share, 1)

    def make_current(self, context, drawable=WINDOW, succeeds=True):
        if succeeds:
            self._current[self.thread] = context
        self.system("glXMakeCurrent", int(succeeds), self.DISPLAY, drawable if context else 0, context)

    def swap(self, drawable=WINDOW):
        return self.call("glXSwapBuffers", {"dpy": self.DISPLAY, "drawable": drawable}, thread=self.thread)


class WglScript(BareScript):
    DEVICE = Pointer(0xdc)

    def set_pixel_format(self, number, device=DEVICE):
        self.system("wglSetPixelFormat", 1, device, number, None)

    def create_context(self, attributes=None, device=DEVICE):
        if attributes:
            return self.system("wglCreateContextAttribsARB", self.handle(), device, None, attributes)
        return self.system("wglCreateContext", self.handle(), device)

    def make_current(self, context, drawable=DEVICE):
        self._current[self.thread] = context
        self.system("wglMakeCurrent", 1, drawable if context else None, context)

    def swap(self, drawable=DEVICE):
        self.system("wglSwapBuffers", 1, drawable)
        return self.last_call


class CglScript(BareScript):
    def create_context(self, *attributes):
        pixel_format, context = self.handle(), self.handle()
        self.system("CGLChoosePixelFormat", 0, [5, 8, 24, *attributes, 0], [pixel_format], [1])
        self.system("CGLCreateContext", 0, pixel_format, None, [context])
        return context

    def make_current(self, context):
        self._current[self.thread] = context
        self.system("CGLSetCurrentContext", 0, context)

    def swap(self, context=None):
        self.system("CGLFlushDrawable", 0, context or self._current[self.thread])
        return self.last_call


class EglScript(BareScript):
    def __init__(self, api="compat"):
        super().__init__(api)
        self.surface = self.create_surface()


def open_window(script, width=64, height=64):
    """A script of this class, with a context that is current in a window."""
    gl = script()
    gl.context = gl.enter_window(gl.create_context(), width, height)
    return gl


def switch_to_new_window(gl):
    """Makes `gl.context` current in another window, for which a recorder adds no viewport. Returns its handle."""
    if isinstance(gl, CglScript):
        window = gl.handle().address
        gl.system("CGLSetSurface", 0, gl.context, 1, 2, window)
    else:
        window = gl.create_surface() if isinstance(gl, EglScript) else gl.handle()
        gl.make_current(gl.context, window)
    return window


SYSTEMS = [GlxScript, EglScript, WglScript, CglScript]
