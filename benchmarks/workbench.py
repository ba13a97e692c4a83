"""The traces, and how retrace and each of its peers is asked for a picture."""
import fnmatch
import functools
import hashlib
import json
import os
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image  # type: ignore[import]

from measure import BenchmarkError, Run, run

SOURCE = Path(__file__).resolve().parents[1]
PROGRAMS = Path(os.environ.get("RETRACE_BUILD", SOURCE / "build")).resolve() / "bin"
CORPUS = Path(os.environ.get("RETRACE_CORPUS", SOURCE.parent / "shared" / "corpus")).resolve()

TEN_TRACES = ["gl4es_glxgears", "gl4es_neverball", "gltrim-tests_2dfonts", "gltrim-tests_render_to_texture",
              "gltrim-tests_shadowmaps", "glmark2-es2_desktop-blur", "glmark2-es2_refract", "glmark2-es2_shadow",
              "glmark2-es2_jellyfish", "glmark2-es2_ideas"]
CALL_BOUND_TRACE = "gl4es_glsl_lighting"
HEADLESS = {"WAFFLE_PLATFORM": "surfaceless_egl"}


@dataclass
class Workbench:
    folder: Path
    rounds: int
    pattern: str

    def chosen(self, names: list[str]) -> list[str]:
        return fnmatch.filter(names, self.pattern)

    def ten_traces(self) -> list[Path]:
        if not self.chosen(TEN_TRACES):
            raise BenchmarkError(f"--trace {self.pattern} matches none of: {', '.join(TEN_TRACES)}")
        return [self.trace(name) for name in self.chosen(TEN_TRACES)]

    def trace(self, name: str) -> Path:
        """A plain copy, so that no program unpacks an archive while it is timed."""
        copy = self.folder / f"{name}.trace"
        archive = CORPUS / "gl4es" / "fixtures" / f"{name.removeprefix('gl4es_')}.tgz"
        if copy.exists():
            return copy
        if not CORPUS.is_dir():
            raise BenchmarkError(f"there are no traces at {CORPUS}; set RETRACE_CORPUS")
        if not archive.exists():
            return Path(shutil.copyfile(CORPUS / "traces" / copy.name, copy))
        with tarfile.open(archive) as members, copy.open("wb") as target:
            source = members.extractfile(f"{archive.stem}.trace")
            assert source is not None
            shutil.copyfileobj(source, target)
        return copy

    def retrace(self, *arguments: object) -> Run:
        """With an empty cache, so that it makes its plan anew."""
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        return run([PROGRAMS / "retrace", *arguments], {"RETRACE_CACHE_DIR": self.folder / "cache"})

    def replay(self, trace: Path, *options: object) -> Run:
        return self.retrace("replay", trace, "-o", self.folder / "retrace.png", *options)

    def account(self, trace: Path, *options: object) -> Any:
        return json.loads(self.replay(trace, "--json", *options).output)

    def eglretrace(self, trace: Path, call: int) -> Run:
        return run(["eglretrace", "--headless", "--benchmark", "--singlethread", f"--snapshot={call}",
                    f"--snapshot-prefix={self.folder}/eglretrace-", trace], HEADLESS)

    def piglit(self, trace: Path, checksum: str) -> Run:
        """It fails unless its picture has that checksum."""
        replayer = next(Path("/usr/lib").glob("*/piglit/bin/replayer.py"), None)
        if replayer is None:
            raise BenchmarkError("piglit is not installed; run `scripts/setup peers`")
        return run(["/usr/bin/python3", "-B", replayer, "compare", "trace", "-d", "benchmark", "-p", trace.parent,
                    "-o", self.folder / "piglit", trace.name, checksum],
                   {**HEADLESS, "PIGLIT_SOURCE_DIR": replayer.parents[1]})

    def checksum(self, picture: str = "retrace.png") -> str:
        """piglit's: the MD5 of the pixels."""
        with Image.open(self.folder / picture) as image:
            return hashlib.md5(image.convert("RGB").tobytes()).hexdigest()


@functools.cache
def frame_seconds(trace: Path) -> float:
    """How long the driver takes to draw one of the last frames."""
    profile = run([PROGRAMS / "retrace", "profile", trace, "--finish", "--last", 3, "--json"])
    return float(json.loads(profile.output)["backends"][0]["median_ms"]) / 1000
