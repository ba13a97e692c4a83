"""The programs of the differential run, and their recording with apitrace."""
import ast
import gzip
import itertools
import os
import re
import signal
import subprocess
import sysconfig
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

PIGLIT = Path("/usr/lib") / str(sysconfig.get_config_var("MULTIARCH")) / "piglit"
LARGEST_PIGLIT_TRACE = 2 << 20

# Each scene as it comes, and then the options that take another path through GL.
GLMARK2_SCENES = [
    "buffer", "build", "bump", "clear", "conditionals", "desktop", "effect2d", "function", "ideas", "jellyfish", "loop",
    "pulsar", "refract", "shading", "shadow", "terrain", "texture",
    "buffer:update-method=subdata:interleave=true", "build:use-vbo=false", "bump:bump-render=height",
    "desktop:effect=shadow", "pulsar:texture=true:light=true", "texture:texture-filter=mipmap",
]


@dataclass(frozen=True)
class Program:
    suite: str
    name: str
    command: tuple[str, ...]

    @property
    def uses_glx(self) -> bool:
        """piglit looks desktop functions up through GLX on any platform, where the EGL tracer does not see them."""
        if self.suite == "glmark2":
            return self.command[0] == "glmark2"
        return b"libpiglitutil_gles" not in Path(self.command[0]).read_bytes()

    @property
    def file_name(self) -> str:
        return f"{self.suite}_{re.sub(r'[^A-Za-z0-9.-]+', '_', self.name)[:120]}.trace"


def glmark2_programs() -> Iterator[Program]:
    for binary, scene in itertools.product(("glmark2", "glmark2-es2"), GLMARK2_SCENES):
        command = (binary, "--size", "160x120", "--benchmark", f"{scene}:nframes=3")
        yield Program("glmark2", f"{binary} {scene}", command)


def piglit_programs() -> Iterator[Program]:
    """Takes turns among the GL versions and extensions, so that any first few hundred span them. The order is fixed."""
    by_feature: dict[str, dict[str, Program]] = defaultdict(dict)
    for profile in ("opengl", "shader"):
        with gzip.open(PIGLIT / "tests" / f"{profile}.xml.gz") as listing:
            tests = ElementTree.parse(listing).findall("Test")
        for test in sorted(tests, key=lambda each: zlib.crc32(each.attrib["name"].encode())):
            name, option = test.attrib["name"], test.find("option[@name='command']")
            if option is None or test.attrib["type"] not in ("gl", "shader") or "@compiler@" in name:
                continue
            binary, *arguments = ast.literal_eval(option.attrib["value"])
            feature = name.split("@")[1 if name.startswith("spec@") else 0]
            arguments = [str(PIGLIT / word) if word.endswith(".shader_test") else word for word in arguments]
            command = (str(PIGLIT / "bin" / binary), *arguments, "-auto")
            by_feature[feature].setdefault(binary, Program("piglit", name, command))
    for turn in itertools.zip_longest(*(programs.values() for _, programs in sorted(by_feature.items()))):
        yield from (program for program in turn if program and Path(program.command[0]).exists())


@contextmanager
def private_display() -> Iterator[str]:
    """The name of an Xvfb of our own."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                raise SystemExit("Xvfb does not start")
            yield f":{number}"
        finally:
            server.terminate()


def why_unfit(program: Program, trace: Path, display: str) -> str:
    """Records the program. The answer is empty if that gave a trace worth comparing."""
    is_piglit = program.suite == "piglit"
    # CPU time, unlike the clock's, picks the same programs on a busy machine.
    command = ["prlimit", f"--cpu={2 if is_piglit else 60}", "--core=0", "apitrace", "trace", "--api",
               "gl" if program.uses_glx else "egl", "--output", str(trace), *program.command]
    environment = {**os.environ, "DISPLAY": display, "PIGLIT_SOURCE_DIR": str(PIGLIT),
                   "PIGLIT_PLATFORM": "glx" if program.uses_glx else "x11_egl"}
    with subprocess.Popen(command, env=environment, cwd=trace.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace", start_new_session=True) as recorder:
        try:
            output = recorder.communicate(timeout=60 if is_piglit else 600)[0]
        except subprocess.TimeoutExpired:
            os.killpg(recorder.pid, signal.SIGKILL)
            return "it hangs"
    if not trace.exists():
        return "it made no GL call"
    if not is_piglit:
        return "" if recorder.returncode == 0 else "it failed"
    if not re.search(r'PIGLIT: \{"result": "(pass|fail|warn)"', output):
        return "it was skipped, crashed or took too long"
    return "its trace is large" if trace.stat().st_size > LARGEST_PIGLIT_TRACE else ""


def recording(program: Program, folder: Path, display: str) -> Path | None:
    """The program's trace, which is recorded once and then kept. So is the reason why there is none."""
    trace = folder / program.file_name
    unfit, unfinished = trace.with_suffix(".unfit"), trace.with_suffix(".part")
    if not trace.exists() and not unfit.exists():
        unfinished.unlink(missing_ok=True)
        if reason := why_unfit(program, unfinished, display):
            unfit.write_text(reason + "\n", encoding="utf-8")
            unfinished.unlink(missing_ok=True)
        else:
            unfinished.rename(trace)
    return trace if trace.exists() else None
