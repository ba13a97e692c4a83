"""Generates a trace of any length, and measures how time and memory grow with it."""
import random
from pathlib import Path

from measure import BenchmarkError, Section, Target, factor, milliseconds, note, table
from support.trace_writer import GL, GlScript, compress, floats, varint  # type: ignore[import]
from workbench import Workbench

FRAMES = 2000  # Of 2,503 calls and 500 KB.
DRAWS = 250
VERTEX_BYTES = 1900
VERTEX = """layout(location = 0) in vec2 corner; uniform mat4 place; out vec2 uv;
void main() { uv = corner; gl_Position = place * vec4(corner, 0.0, 1.0); }"""
FRAGMENT = """uniform sampler2D image; uniform vec4 tint; in vec2 uv; out vec4 result;
void main() { result = texture(image, uv) * tint; }"""


def write_long_trace(path: Path, frames: int, draws: int = DRAWS) -> Path:
    """Like a game's frames: each draw has state, uniforms and vertices of its own, which do not compress."""
    chance = random.Random(1)
    gl = GlScript(256, 256, "es3")
    if draws > 0:
        program = gl.program(FRAGMENT, VERTEX)
        place, tint = gl.location(program, "place"), gl.location(program, "tint")
        textures = [gl.texture(8, 8, chance.randbytes(256)) for _ in range(16)]
        buffers = [gl.buffer(GL.ARRAY_BUFFER, bytes(VERTEX_BYTES)) for _ in range(draws)]

    def record_frame() -> None:
        gl.clear(0, 0, 0.25)
        for draw in range(draws):
            vertices = floats(0, 0, 1, 0, 0, 1)
            gl.glUseProgram(program)
            gl.glBindTexture(GL.TEXTURE_2D, textures[draw % len(textures)])
            gl.glUniformMatrix4fv(place, 1, False, [0.03, 0, 0, 0, 0, 0.03, 0, 0, 0, 0, 1, 0,
                                                    chance.uniform(-1, 1), chance.uniform(-1, 1), 0, 1])
            gl.glUniform4f(tint, chance.random(), chance.random(), 1, 1)
            gl.glBindBuffer(GL.ARRAY_BUFFER, buffers[draw])
            gl.glBufferSubData(GL.ARRAY_BUFFER, 0, VERTEX_BYTES,
                               vertices + chance.randbytes(VERTEX_BYTES - len(vertices)))
            gl.glVertexAttribPointer(0, 2, GL.FLOAT, False, 0, 0)
            gl.glEnableVertexAttribArray(0)
            gl.glDrawArrays(GL.TRIANGLES, 0, 3)
            gl.glDisableVertexAttribArray(0)
        gl.swap()

    record_frame()
    start, next_call = bytes(gl.data), gl.next_call
    # Python would take minutes to record them all, so the second frame is repeated with other call numbers.
    entries: list[bytes] = []

    def keep_entry(*_: object) -> None:
        entries.append(bytes(gl.data) + b"\1")
        gl.data.clear()

    gl.data.clear()
    gl.leave = keep_entry
    record_frame()
    with path.open("wb") as file:
        file.write(compress(start))
        for first in range(next_call, next_call + (frames - 1) * len(entries), len(entries)):
            frame = b"\0".join([entry + varint(number) for number, entry in enumerate(entries, first)]) + b"\0"
            file.write(compress(frame).removeprefix(b"at"))
    return path


def growth(bench: Workbench) -> Section:
    modes = {"fast-forward": ("--fast-forward",), "full replay": ()}
    rows = []
    seconds: dict[tuple[int, str], float] = {}
    peaks: dict[tuple[int, str], float] = {}
    for frames in (1, FRAMES // 10, FRAMES):
        note(f"long: {frames} frames")
        trace = write_long_trace(bench.folder / "long.trace", frames)
        account = bench.account(trace, "--fast-forward")
        row = [f"{account['calls_run'] + account['calls_left_out']:,}", f"{trace.stat().st_size / 1e6:,.0f} MB"]
        pictures = set()
        for mode, options in modes.items():
            replays = [bench.replay(trace, *options) for _ in range(2 if frames == FRAMES else 3)]
            pictures.add(bench.checksum())
            seconds[frames, mode] = min(each.seconds for each in replays)
            peaks[frames, mode] = max(each.peak_megabytes for each in replays)
            row += [milliseconds(seconds[frames, mode]), f"{peaks[frames, mode]:.0f} MB"]
        trace.unlink()
        if len(pictures) > 1:
            raise BenchmarkError(f"the fast-forward and the full replay of {frames} generated frames differ")
        rows.append(row)

    def beyond_one_frame(frames: int, mode: str) -> float:
        return seconds[frames, mode] - seconds[1, mode]

    ratio = max(beyond_one_frame(FRAMES, mode) / beyond_one_frame(FRAMES // 10, mode) for mode in modes)
    memory = max(peaks[FRAMES, mode] - peaks[1, "full replay"] for mode in modes)
    head = ["Calls", "File", "Fast-forward", "Its memory", "Full replay", "Its memory"]
    return Section("A long generated trace", table(head, rows, text_columns=0), [
        Target("time for 5 million calls and 1 GB", "a tenth of them", factor(ratio), "linear: under 12x", ratio < 12),
        Target("memory for them", "one frame", f"+{memory:.0f} MB", "under 256 MB", memory < 256)])
