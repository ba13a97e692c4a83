"""The share of a row's work that `retrace run` shows on a terminal."""
import os
import pty
import random
import re
import subprocess

from support.fault_layer import FAULT_LAYER
from support.programs import RETRACE
from support.project import RED, Project, draw_square
from support.trace_writer import GL, GlScript

SHADER = "out vec4 result; void main() { result = vec4(1); }"


def on_a_terminal(*command, **environment):
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(command, stdout=terminal, env={**os.environ, "TERM": "xterm", **environment}) as program:
        os.close(terminal)
        try:
            while piece := os.read(screen, 1 << 16):
                shown += piece
        except OSError:  # The program has closed its end.
            os.close(screen)
    assert program.returncode == 0, shown
    return shown.decode()


def test_the_share_follows_the_frames_up_to_the_target_and_not_the_bytes():
    gl = GlScript(64, 64)
    gl.glBindBuffer(GL.COPY_WRITE_BUFFER, 99)
    gl.glBufferData(GL.COPY_WRITE_BUFFER, 1 << 20, random.Random(1).randbytes(1 << 20), GL.STATIC_DRAW)
    swaps = []
    for _ in range(60):
        gl.program(SHADER)
        swaps.append(draw_square(gl, RED))
    project = Project("project")
    project.add("game", gl, target_call=swaps[29])
    shown = on_a_terminal(RETRACE, "run", project.manifest, "--library", FAULT_LAYER, RETRACE_FAULT="slow_link:70")
    samples = [(int(call), int(percent)) for call, percent in re.findall(r"call (\d+) \((\d+)%\)", shown)]
    assert samples
    for call, percent in samples:
        assert abs(percent - 100 * sum(swap < call for swap in swaps) / 30) <= 5, samples
