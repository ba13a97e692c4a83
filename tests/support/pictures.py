"""Pictures as arrays of rows of RGB pixels, and `retrace diff` on them."""
import json

import numpy as np
from PIL import Image

from support.programs import retrace


def noise(width, height, seed=1):
    return np.random.RandomState(seed).randint(0, 256, (height, width, 3))


def save(path, pixels):
    Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)).save(path, compress_level=1)
    return path


def diff(golden, actual, *options):
    """The verdict on two files or arrays. The exit status must agree with it."""
    files = [save(name, picture) if isinstance(picture, np.ndarray) else picture
             for name, picture in (("golden.png", golden), ("actual.png", actual))]
    done = retrace("diff", *files, "--json", *options, status=None)
    assert done.returncode in (0, 1), done.output
    verdict = json.loads(done.stdout)
    assert done.returncode == (0 if verdict["passed"] else 1)
    return verdict
