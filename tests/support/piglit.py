"""Small traces whose pictures are known, and traces.yml files that list them."""
import hashlib
from pathlib import Path

from support.trace_writer import GL, GlScript

DEVICE = "gl-test"
SIDE = 32
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def write_trace(path, *colours, api="es2", **options):
    """One frame for each colour: its lower half is that colour and its upper half white. Returns the swaps' numbers."""
    gl = GlScript(SIDE, SIDE, api=api)
    swaps = []
    for colour in colours:
        gl.clear(1, 1, 1, 0.5)
        gl.glEnable(GL.SCISSOR_TEST)
        gl.glScissor(0, 0, SIDE, SIDE // 2)
        gl.clear(*(value / 255 for value in colour))
        gl.glDisable(GL.SCISSOR_TEST)
        gl.swap()
        swaps.append(gl.last_call)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    gl.save(Path(path), **options)
    return swaps


def pixels_of(colour):
    half = SIDE * SIDE // 2
    return b"\xff\xff\xff" * half + bytes(colour) * half


def checksum_of(colour):
    return hashlib.md5(pixels_of(colour)).hexdigest()


def list_dialect(checksums, device=DEVICE):
    return "traces:\n" + "".join(
        f"  - path: {path}\n    expectations:\n      - device: {device}\n        checksum: {checksum}\n"
        for path, checksum in checksums.items())


def map_dialect(checksums, device=DEVICE):
    return "traces:\n" + "".join(
        f"  {path}:\n    {device}:\n      checksum: {checksum}\n" for path, checksum in checksums.items())
