"""Where the built programs and the corpus are, and how a test runs a program."""
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RETRACE_BUILD", SOURCE / "build"))
CORPUS = Path(os.environ.get("RETRACE_CORPUS", SOURCE.parent / "shared" / "corpus")).resolve()
RETRACE = BUILD / "bin" / "retrace"
RETRACE_TESTS = BUILD / "bin" / "retrace_tests"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"no corpus at {CORPUS}")


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {', '.join(programs)}")


def run(*command, status=0, env=None, **options):
    """Runs a program and asserts its exit status (None: any). `output` is stdout and stderr together."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace",
                          env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
                          **{"timeout": 600, **options})
    done.output = done.stdout + done.stderr
    assert status is None or done.returncode == status, f"{command} exited with {done.returncode}:\n{done.output}"
    return done


def capped(mebibytes=256, cpu_seconds=60):
    """A preexec_fn for run(): the program gets no more memory, touched or not, and no more processor time."""
    sanitized = b"__asan_init" in RETRACE.read_bytes()  # The sanitizer reserves terabytes.

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))
    return cap


def retrace(*arguments, **options):
    return run(RETRACE, *arguments, **options)
