"""Writes first inputs for plan_fuzzer into the folder that is named: random programs, and each window system."""
import sys
from pathlib import Path

from support.random_gl.buffers import Buffers
from support.random_gl.current_values import CurrentValues
from support.random_gl.fixed_function import FixedFunction
from support.random_gl.images import Images
from support.random_gl.renders import Renders
from support.scenes_with_lists import scene_with_lists
from support.window_systems import SYSTEMS, open_window, switch_to_new_window

folder = Path(sys.argv[1])
for kind in Renders, Images, Buffers, FixedFunction, CurrentValues:
    for seed in range(4):
        kind(seed).gl.save(folder / f"{kind.__name__}-{seed}")
scene_with_lists()[0].save(folder / "lists")
for script in SYSTEMS:
    gl = open_window(script)
    gl.colored_quad((1, 0, 0, 1))
    gl.glFlush()
    gl.swap()
    switch_to_new_window(gl)
    gl.clear()
    gl.swap()
    gl.save(folder / script.__name__)
