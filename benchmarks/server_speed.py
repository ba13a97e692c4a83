"""How soon the frame server gives the picture of a render."""
import http.client
import json
import os
import random
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from urllib.parse import parse_qs, urlsplit

from measure import BenchmarkError, Section, Target, at_least, factor, milliseconds, note, race, table
from workbench import PROGRAMS, Workbench, frame_seconds

QUESTIONS = 12
LONG_SECONDS = 1  # A trace is long if eglretrace takes more.


@dataclass
class Result:
    name: str
    renders: int
    frame: float
    answer: float
    eglretrace: float

    def limit(self) -> float:
        return 1.5 * self.frame + 0.030


def ask(address: str, route: str) -> bytes:
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    connection.request("GET", route, headers={"Authorization": f"Bearer {parse_qs(parts.query)['token'][0]}"})
    response = connection.getresponse()
    body = response.read()
    connection.close()
    if response.status != 200:
        raise BenchmarkError(f"the frame server answers {route} with {response.status}: {body.decode()}")
    return body


def question(bench: Workbench, trace: Path) -> Result:
    note(f"server: {trace.stem}")
    with subprocess.Popen([PROGRAMS / "retrace", "serve", trace], stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "RETRACE_CACHE_DIR": str(bench.folder / "cache")}) as server:
        try:
            assert server.stdout is not None
            address = server.stdout.readline().strip()
            if not address.startswith("http://127.0.0.1:"):
                raise BenchmarkError(f"`retrace serve {trace}` did not start")
            renders = json.loads(ask(address, "/api/renders"))["renders"]
            times = []
            # No render is asked for twice, so that no answer can come from a cache.
            for render in random.Random(1).sample(renders, min(QUESTIONS, len(renders))):
                start = time.perf_counter()
                ask(address, f"/api/renders/{render['index']}/image")
                times.append(time.perf_counter() - start)
        finally:
            server.terminate()
    eglretrace = race({"": partial(bench.eglretrace, trace, renders[len(renders) // 2]["call"])}, 1)[""]
    return Result(trace.stem, len(renders), frame_seconds(trace), median(times), eglretrace)


def server(bench: Workbench) -> Section:
    results = [question(bench, trace) for trace in bench.ten_traces()]
    rows = [[each.name, each.renders, *map(milliseconds, (each.frame, each.limit(), each.answer, each.eglretrace)),
             factor(each.eglretrace / each.answer)] for each in results]
    worst = max(each.answer / each.limit() for each in results)
    targets = [Target("a render's picture, worst trace", "1.5 frames + 30 ms", factor(worst), "at most 1x", worst <= 1)]
    if ratios := [each.eglretrace / each.answer for each in results if each.eglretrace > LONG_SECONDS]:
        targets.append(at_least("the same, on traces of over a second", "eglretrace", geometric_mean(ratios), 20))
    return Section("The frame server", table(
        ["Trace", "Renders", "One frame", "1.5 frames + 30 ms", "A render's picture", "eglretrace", "Ratio"], rows),
        targets)
