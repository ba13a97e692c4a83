"""`retrace add` with a program to record."""
import json
import subprocess
from pathlib import Path

import pytest
import yaml
from PIL import Image

from support.fault_layer import FAULT_LAYER
from support.programs import RETRACE, needs, retrace
from support.project import GLES, pixels

pytestmark = needs("apitrace", "Xvfb")
PYTHON = "/usr/bin/python3"

# Frame N is cleared to a red of N. Asked to end, it draws a green "Shutting down" screen.
GAME = """#!/usr/bin/python3
import ctypes, os, signal, sys, time
os.environ["EGL_PLATFORM"] = "surfaceless"
gl, pointer, NONE = ctypes.CDLL(None), ctypes.c_void_p, 0x3038
def numbers(*values): return (ctypes.c_int * len(values))(*values)
gl.eglGetDisplay.restype = gl.eglCreatePbufferSurface.restype = gl.eglCreateContext.restype = pointer
display, config = pointer(gl.eglGetDisplay(None)), pointer()
gl.eglInitialize(display, None, None)
gl.eglChooseConfig(display, numbers(0x3033, 1, 0x3040, 4, NONE), ctypes.byref(config), 1, numbers(0))
surface = pointer(gl.eglCreatePbufferSurface(display, config, numbers(0x3057, 64, 0x3056, 64, NONE)))
context = pointer(gl.eglCreateContext(display, config, None, numbers(0x3098, 2, NONE)))
gl.eglMakeCurrent(display, surface, surface, context)
def draw(red, green):
    gl.glClearColor(*map(ctypes.c_float, (red / 255, green, 0, 1)))
    gl.glClear(0x4000)
    gl.eglSwapBuffers(display, surface)
def shut_down(*_):
    if int(sys.argv[1]) > 0:
        draw(0, 1)
    sys.exit()
signal.signal(signal.SIGTERM, shut_down)
rest = time.sleep
for frame in range(int(sys.argv[1])):
    draw(frame, 0)
    rest(float(os.environ.get("PAUSE", 0)))
print("drawn", flush=True)
if sys.argv[2:] != ["ends"]:
    rest(3600)
"""

# In place of resting, it spends most of its time with malloc's lock held, as a game that loads does now and then.
LOADING_GAME = GAME.replace("rest = time.sleep", """
blocks = [bytearray(20000) for _ in range(4000)][::2]
def rest(seconds):
    end = time.monotonic() + seconds
    while (start := time.monotonic()) < end:
        gl.malloc_trim(0)
        time.sleep((time.monotonic() - start) / 4)""")


def write_program(name, text):
    Path(name).write_text(text)
    Path(name).chmod(0o755)
    return f"./{name}"


@pytest.fixture
def game():
    return write_program("game", GAME)


@pytest.fixture
def launcher(game):
    """It ends once the game has drawn its frames, which apitrace has not written yet."""
    return write_program("game.sh", f"""#!/bin/sh
        rm -f said && mkfifo said
        {game} "$1" > said &
        read -r line < said
    """)


def add(*arguments, **options):
    return retrace("add", "cases.yaml", "--backend", GLES, *arguments, **options).output


def last_case():
    return yaml.safe_load(Path("cases.yaml").read_text())["cases"][-1]


def golden_colour():
    return Image.open(last_case()["golden"]).getpixel((0, 0))


def frame_count(trace):
    return len(json.loads(retrace("frames", trace, "--no-sheet", "--json").stdout)["frames"])


@needs("glmark2-es2")
def test_a_program_without_a_display_is_recorded_up_to_the_frame_that_is_wanted():
    add("--name", "shadow", "--frame", 2, "--", "glmark2-es2", "--size", "160x120", "-b", "shadow:duration=3600")
    size, data = pixels(Path(last_case()["golden"]))
    assert size == (160, 120) and len(set(data)) > 20
    assert frame_count("retrace-results/shadow.trace") == 3


def test_the_default_picture_is_from_before_the_stop_and_the_recording_stays(game):
    output = add("--seconds", 5, "--api", "egl", "--", PYTHON, game, 20)
    assert golden_colour() == (19, 0, 0) and f"a recording of `{PYTHON} ./game 20`" in last_case()["derived_from"]
    assert "Letting it run" in output
    assert "stays in retrace-results/python3.trace" in output and frame_count("retrace-results/python3.trace") == 21


def test_a_program_that_outlives_its_launcher_is_stopped_and_its_frames_are_kept(launcher):
    add("--seconds", 300, "--api", "egl", "--", launcher, 20)
    assert golden_colour() == (19, 0, 0)


@pytest.mark.parametrize("start", [[PYTHON], ["env"]], ids=["directly", "by a launcher"])
def test_waiting_for_frames_does_a_slow_program_no_harm(game, start):
    add("--frames", 3, "--no-trim", "--api", "egl", "--", *start, game, 3, "ends", env={"PAUSE": 1.3})
    assert golden_colour() == (2, 0, 0)


@pytest.mark.parametrize("stop, pause", [(["--frames", 3], 1.3), (["--seconds", 5], 0)], ids=["frames", "seconds"])
def test_no_signal_meets_a_program_inside_malloc_where_apitrace_would_hang(stop, pause):
    program = write_program("loading", LOADING_GAME)
    add(*stop, "--api", "egl", "--", PYTHON, program, 3, env={"PAUSE": pause})
    assert golden_colour() == (2, 0, 0)


def test_frames_stops_a_program_that_writes_too_little_for_apitrace_to_flush(game):
    add("--frames", 5, "--no-trim", "--api", "egl", "--name", "game", "--", PYTHON, game, 20)
    assert golden_colour() == (4, 0, 0) and frame_count("game.tar.zst") == 5
    assert not Path("retrace-results/game.trace").exists(), "all of it is in the archive"


def test_a_program_that_stalls_is_shown_with_how_far_it_came(game):
    command = [RETRACE, "add", "cases.yaml", "--frames", "20", "--api", "egl", "--", PYTHON, game, "8"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as adding:
        try:
            assert any(line.startswith("Waiting for its frames: 40%") for line in adding.stdout)
        finally:
            adding.kill()


def test_a_program_that_ends_sooner_gives_its_last_frame(game):
    assert "Recorded 3 frames before the program ended" in add("--frames", 9, "--", game, 3, "ends")
    assert golden_colour() == (2, 0, 0)


def test_a_recording_outlives_a_refusal_and_later_recordings(game):
    assert "stays in" in add("--library", FAULT_LAYER, "--api", "egl", "--", game, 2, "ends",
                             env={"RETRACE_FAULT": "crash_in:glClear"}, status=1)
    assert "stays in" in add("--frame", 7, "--api", "egl", "--", game, 3, "ends", status=2)
    assert [frame_count(f"retrace-results/{name}.trace") for name in ("game", "game-2")] == [2, 3]


def test_a_program_that_fails_is_quoted_with_what_to_try():
    program = write_program("broken", "#!/bin/sh\necho 'no such level' >&2\nexit 3\n")
    output = add("--", program, status=2)
    assert "exited with status 3, and said last:\n    no such level\nTry whether `xvfb-run ./broken` draws" in output


def test_a_program_that_draws_nothing_gives_advice_and_no_backtrace(launcher):
    output = add("--seconds", 300, "--api", "egl", "--", launcher, 0, status=2)
    assert "caught signal" in Path("retrace-results/game.sh.log").read_text()
    assert "Try " in output and ".so" not in output and "apitrace: " not in output


def test_a_program_that_fails_after_some_frames_is_said_to():
    failing = write_program("failing", GAME + "sys.exit(3)\n")
    assert "Recorded 3 frames before the program exited with status 3" in add("--", failing, 3, "ends")
