"""A scratch project for tests: a manifest, small traces, and the results of running it."""
import json
import shlex
from pathlib import Path

import yaml
from PIL import Image

from support.programs import RETRACE_TESTS, retrace, run
from support.trace_writer import GlScript

GLES, VULKAN = "DirectGLES", "DirectVulkan"
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
SIZE = 64


def draw_square(gl, color):
    """One frame. Returns the number of its swap."""
    gl.clear()
    gl.colored_quad([channel / 255 for channel in color] + [1], -0.5, -0.5, 0.5, 0.5)
    return gl.swap()


def square_trace(color=RED, frames=1):
    """Each frame is a square of this colour on black. Every driver draws square_picture(color) for it."""
    gl = GlScript(SIZE, SIZE)
    for _ in range(frames):
        draw_square(gl, color)
    return gl


def square_picture(color=RED, size=SIZE):
    picture = Image.new("RGB", (size, size))
    picture.paste(color, (size // 4, size // 4, size * 3 // 4, size * 3 // 4))
    return picture


def pixels(picture):
    """Of a PIL image or a file, for comparing with ==."""
    picture = Image.open(picture) if isinstance(picture, Path) else picture
    return picture.size, picture.convert("RGB").tobytes()


class Project:
    """`settings` are the manifest's top-level keys. Cases run on DirectGLES unless they or `backends` say more."""

    def __init__(self, folder, backends=(GLES,), **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.manifest = self.folder / "cases.yaml"
        self.output = self.folder / "results"
        self.settings = {"version": 1, "defaults": {"ci_backends": list(backends)}, **settings}
        self.cases = {}

    def add(self, name, trace=None, picture=RED, **keys):
        """Adds a case and saves the manifest. `trace` is a GlScript (default: a red square); `picture`, its golden,
        is a PIL image, the colour of a square, or None for no file. `keys` are the case's further keys."""
        case = self.cases[name] = {"name": name, "trace_file": f"{name}.trace", "golden": f"{name}.png", **keys}
        if "trace_file" not in keys:
            (trace or square_trace()).save(self.folder / case["trace_file"])
        if picture is not None:
            self.paint(case["golden"], picture)
        self.save()
        return case

    def add_targets(self, name, colors):
        """Adds a case with a frame, a target and a golden <name><index>.png for each colour. Returns their calls."""
        gl, targets = GlScript(SIZE, SIZE), []
        for index, color in enumerate(colors):
            targets.append({"call": draw_square(gl, color), "golden": self.paint(f"{name}{index}.png", color).name})
        gl.save(self.folder / f"{name}.trace")
        self.cases[name] = {"name": name, "trace_file": f"{name}.trace", "targets": targets}
        self.save()
        return [target["call"] for target in targets]

    def paint(self, file, picture):
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        (square_picture(picture) if isinstance(picture, tuple) else picture).save(path)
        return path

    def golden(self, name):
        return self.folder / self.cases[name]["golden"]

    def save(self):
        self.manifest.write_text(yaml.safe_dump({**self.settings, "cases": list(self.cases.values())}, sort_keys=False))

    def run(self, *arguments, **options):
        """`retrace run`; asserts status=0 unless told otherwise."""
        return retrace("run", self.manifest, "--output", self.output, *arguments, **options)

    def run_gtest(self, *arguments, **options):
        return run(RETRACE_TESTS, "--manifest", self.manifest, "--output", self.output, *arguments, **options)

    def row_folder(self, name, backend=GLES, lane="monolith"):
        return self.output / name / (backend if lane == "monolith" else f"{backend}.{lane}")

    def result(self, name, backend=GLES, lane="monolith"):
        return json.loads((self.row_folder(name, backend, lane) / "result.json").read_text())

    def statuses(self):
        """By row folder, as in {"menu/DirectGLES.verify": "pass"}."""
        return {str(file.parent.relative_to(self.output)): json.loads(file.read_text())["status"]
                for file in self.output.glob("*/*/result.json")}


def run_printed(line, **options):
    """Runs a command that retrace printed for the user to paste."""
    return run(*shlex.split(line), **options)
