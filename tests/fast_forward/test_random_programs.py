"""RETRACE_SEEDS=100:400 tries other seeds than the quick set."""
import os

import pytest

from support.fast_forward import assert_same_picture
from support.random_gl.buffers import Buffers
from support.random_gl.current_values import CurrentValues
from support.random_gl.fixed_function import FixedFunction
from support.random_gl.images import Images
from support.random_gl.objects import Objects
from support.random_gl.renders import Renders

QUICK_SEEDS = range(6)
SEEDS = range(*map(int, os.environ["RETRACE_SEEDS"].split(":"))) if "RETRACE_SEEDS" in os.environ else QUICK_SEEDS


@pytest.mark.parametrize("kind", [Renders, Images, Buffers, Objects, FixedFunction, CurrentValues])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_gives_the_same_picture(seed, kind):
    account, _ = assert_same_picture(kind(seed).gl.save("random.trace"))
    doubts = [line for line in account["explanation"] if line.startswith("Every call")]
    assert account["fast_forwarded"] and all("outer glPopAttrib" in line for line in doubts)
    # Outside the quick set, every frame of a program may leave a value that shows.
    assert account["calls_left_out"] > 0 or seed not in QUICK_SEEDS
