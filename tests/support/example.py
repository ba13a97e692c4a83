"""examples/project, as someone without retrace's source and build folders would use it."""
import functools
import json
import os
import shutil
import subprocess
import warnings
from pathlib import Path

from support.programs import BUILD, SOURCE, run
from support.project import BLUE, GLES, VULKAN, pixels, square_picture, square_trace

HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
APART = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "sh", BUILD.resolve(), SOURCE]


@functools.cache
def can_hide():
    """Whether a private mount namespace can cover our folders. Many containers allow none."""
    probe = [*APART, "test", "!", "-e", SOURCE / "CMakeLists.txt", "-a", "-d", Path.cwd()]
    if shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0:
        return True
    warnings.warn("no mount namespace: retrace's source and build folders stay visible")
    return False


def run_apart(*command, **options):
    return run(*(APART if can_hide() else []), *command, **options)


class Example:
    def __init__(self, original=SOURCE / "examples/project"):
        self.source = shutil.copytree(original, Path("my project").resolve(), copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(self.source):
            os.chmod(folder, 0o755)
        self.build = Path("my build").resolve()

    def configure(self, *options, **more):
        return run_apart("cmake", "-S", self.source, "-B", self.build, "-G", "Ninja", *options, **more)

    def ctest(self, *arguments, **options):
        return run_apart("ctest", "--test-dir", self.build, "--no-tests=error", "--output-on-failure", *arguments,
                         **options)

    def check_pass_fail_and_update(self, retrace):
        """`retrace` is the program that results must name."""
        tests = json.loads(self.ctest("--show-only=json-v1").stdout)["tests"]
        assert {test["name"] for test in tests} == {f"retrace.square.{GLES}", f"retrace.square.{VULKAN}"}
        assert "0 tests failed out of 2" in self.ctest("-L", "retrace").stdout

        square_trace(BLUE).save(self.source / "traces/square.trace")
        assert "2 tests failed out of 2" in self.ctest("-L", "retrace", status=8).stdout
        result = json.loads((self.build / "retrace-results/square" / GLES / "result.json").read_text())
        assert result["status"] == "fail" and str(retrace) in result["commands"]["repeat"]

        self.ctest("-L", "retrace", env={"RETRACE_UPDATE_GOLDENS": 1})
        assert pixels(self.source / "goldens/square.png") == pixels(square_picture(BLUE))
        run_apart(retrace, "run", self.source / "cases.yaml")
        run_apart(retrace, "replay", self.source / "traces/square.trace", "-o", "frame.png")
        assert pixels(Path("frame.png")) == pixels(square_picture(BLUE))
