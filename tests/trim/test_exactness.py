"""Random programs and real traces. RETRACE_SEEDS=100:400 and RETRACE_WHOLE_CORPUS=1 try more than the quick set."""
import os

import pytest
import yaml

from support.programs import CORPUS, needs_corpus, run
from support.random_gl.buffers import Buffers
from support.random_gl.current_values import CurrentValues
from support.random_gl.fixed_function import FixedFunction
from support.random_gl.images import Images
from support.random_gl.objects import Objects
from support.random_gl.renders import Renders
from support.trimming import assert_same_in_eglretrace, needs_apitrace, trim

pytestmark = needs_apitrace

SEEDS = range(*map(int, os.environ.get("RETRACE_SEEDS", "0:2").split(":")))
QUICK_CASES = ("mesa_es2tri", "mesa_es2gears")


@pytest.mark.parametrize("kind", [Renders, Images, Buffers, Objects, FixedFunction, CurrentValues])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program(seed, kind, monkeypatch):
    monkeypatch.setenv("LP_NUM_THREADS", "0")
    gl = kind(seed).gl
    trace = gl.save("random.trace")
    trimmed = trim(trace)
    assert_same_in_eglretrace(trace, trimmed)
    # Mesa's buffering of immediate mode can show calls that GL says are dead. Elsewhere the first plan must hold.
    assert kind in (FixedFunction, CurrentValues) or not trimmed.lines("Kept"), trimmed.text
    assert len(trimmed.calls) < gl.next_call or trimmed.lines("Kept")


def corpus_cases():
    cases = yaml.safe_load((CORPUS / "cases.yaml").read_text())["cases"] if CORPUS.is_dir() else []
    return [pytest.param(case, id=case["name"]) for case in cases
            if os.environ.get("RETRACE_WHOLE_CORPUS") or case["name"] in QUICK_CASES]


@needs_corpus
@pytest.mark.parametrize("case", corpus_cases())
def test_a_real_trace(case):
    trace = CORPUS / "traces" / case["trace_file"]
    if "trace_archive" in case:
        run("tar", "-xf", CORPUS / "traces" / case["trace_archive"])
        trace = case["trace_file"]
    trimmed = trim(trace, "--call", case["target_call"])
    assert not trimmed.lines("Kept"), trimmed.text
    assert_same_in_eglretrace(trace, trimmed)
