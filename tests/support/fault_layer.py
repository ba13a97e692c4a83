"""The faulty GL library of tests/layer (its faults are listed in faults.hpp), and `retrace replay` for tests."""
import json
from pathlib import Path

from PIL import Image

from support.programs import BUILD, retrace
from support.trace_writer import GlScript

FAULT_LAYER = BUILD / "lib" / "libfault_layer.so"
STRIPES = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]


def with_fault(faults):
    """The options that replay in full through the layer."""
    return ["--library", FAULT_LAYER, "--env", f"RETRACE_FAULT={faults}", "--full-replay"]


def write_stripes(path="stripes.trace", api="es3", frames=1, size=(48, 32)):
    """Each frame draws STRIPES from left to right on black. Returns the numbers of all draws and of the last swap."""
    gl = GlScript(*size, api=api)
    draws = []
    for _ in range(frames):
        gl.clear()
        for index, color in enumerate(STRIPES):
            left = -1 + index * 2 / 3
            draws.append(gl.colored_quad([value / 255 for value in color] + [1], left, -1, left + 2 / 3, 1))
        swap = gl.swap()
    gl.save(Path(path))
    return draws, swap


def stripes_of(path="out.png"):
    with Image.open(path) as picture:
        return [picture.convert("RGB").getpixel((x, 8)) for x in (8, 24, 40)]


def replay(trace, *options, output="out.png", **how):
    """Runs `retrace replay --json` and returns the account."""
    return json.loads(retrace("replay", trace, "-o", output, "--json", *options, **how).stdout)
