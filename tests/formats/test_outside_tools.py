"""The replayers that run other people's programs: with the real ones, and with stand-ins for Wine and for faults."""
import hashlib
import json
import shutil
from pathlib import Path

import numpy
import pytest
from PIL import Image

from support.piglit import GREEN, RED, SIDE, pixels_of, write_trace
from support.programs import BUILD, CORPUS, SOURCE, needs_corpus, retrace, run
from support.system import needs_gfxreconstruct, needs_renderdoc

CAPTURES = CORPUS / "other-formats"
GFXR, RDC = SOURCE / "fixtures/crystal-isle.gfxr", SOURCE / "fixtures/chess-garden.rdc"


def write_case(trace, **keys):
    case = {"name": "one", "trace_file": str(trace), "golden": "one.png", **keys}
    Path("cases.json").write_text(json.dumps({"version": 1, "software_drivers": True, "cases": [case]}))


def run_case(trace, *options, status=0, env=None, **keys):
    """Returns the results by backend."""
    write_case(trace, **keys)
    shutil.rmtree("retrace-results", ignore_errors=True)
    retrace("run", "cases.json", *options, status=status, env=env)
    return {file.parent.name: json.loads(file.read_text()) for file in Path("retrace-results").glob("*/*/result.json")}


def failure_of(trace, env=None, **keys):
    result = run_case(trace, status=1, env=env, ci_backends=["DirectVulkan"], **keys)["DirectVulkan"]
    return result["status"], result["message"]


def stand_in(name, body):
    """A Python program that notes its arguments and its display in calls.jsonl, and then runs `body`."""
    Path(name).write_text(f"""#!/usr/bin/python3
import json, os, signal, sys
arguments = sys.argv[1:]
with open({str(Path.cwd() / "calls.jsonl")!r}, "a") as log:
    print(json.dumps({{"name": {name!r}, "arguments": arguments, "display": os.environ.get("DISPLAY")}}), file=log)
{body}""")
    Path(name).chmod(0o755)
    return Path(name).resolve()


def take_calls():
    calls = [json.loads(line) for line in Path("calls.jsonl").read_text().splitlines()]
    Path("calls.jsonl").unlink()
    return calls


def pixels(file):
    return numpy.asarray(Image.open(file).convert("RGB"), dtype=int)


def test_eglretrace_replays_on_both_backends():
    first, _ = write_trace("a.trace", RED, GREEN)
    Image.frombytes("RGB", (SIDE, SIDE), pixels_of(GREEN)).save("one.png")
    results = run_case("a.trace", replayer="apitrace")
    assert results["DirectGLES"]["renderer"].startswith("llvmpipe") and "zink" in results["DirectVulkan"]["renderer"]
    assert "eglretrace" in Path("retrace-results/one/DirectGLES/log.txt").read_text()
    assert failure_of("a.trace", replayer="apitrace", target_call=first)[0] == "fail"
    status, message = failure_of("a.trace", replayer="apitrace", target_call=9999)
    assert status == "error" and "exited with 0 but made no picture of call 9999" in message


def test_an_outside_tool_does_not_pretend_to_test_a_library():
    write_trace("a.trace", RED)
    library = next(Path("/usr/lib").glob("*/libEGL.so.1"))
    done = retrace("piglit", "dump", "--replayer", "apitrace", "--library", library, "a.trace", status=1)
    assert "cannot load another GL library" in done.stderr


@needs_corpus
@needs_gfxreconstruct
def test_gfxreconstruct_replays_frames():
    results = run_case(CAPTURES / "vkcube.gfxr", "--update-goldens")
    assert list(results) == ["DirectVulkan"]
    assert results["DirectVulkan"]["call"] == 10 and results["DirectVulkan"]["renderer"].startswith("llvmpipe")
    cube = pixels("one.png")
    assert cube.shape == (240, 320, 3) and tuple(cube[0, 0]) == (51, 51, 51)
    assert cube[..., 2].mean() > cube[..., 0].mean()  # Its texture is blue-green.
    assert failure_of(CAPTURES / "vkcube.gfxr", target_call=1)[0] == "fail"
    assert "made no picture of frame 11" in failure_of(CAPTURES / "vkcube.gfxr", target_call=11)[1]
    assert "counts from 1" in failure_of(CAPTURES / "vkcube.gfxr", target_call=0)[1]


@needs_corpus
@needs_renderdoc
def test_renderdoc_replays_vulkan_at_the_last_action_or_an_event():
    assert list(run_case(CAPTURES / "vkcube.rdc", "--update-goldens")) == ["DirectVulkan"]
    cube = pixels("one.png")
    assert tuple(cube[0, 0]) == (51, 51, 51) and cube[..., 2].mean() > cube[..., 0].mean()
    # The thumbnail shows the cube whatever the event; a replay has only cleared the frame just before the draw.
    retrace("piglit", "dump", "-c", "10,11", CAPTURES / "vkcube.rdc")
    assert (pixels("results/vkcube.rdc-10.png") == 51).all()
    assert (pixels("results/vkcube.rdc-11.png") == cube).all()
    assert "events run from 1 to 14" in failure_of(CAPTURES / "vkcube.rdc", target_call=15)[1]


@needs_renderdoc
def test_renderdoc_converts_vulkan_targets_of_other_formats():
    # Each pass draws the frame that GFXReconstruct drew for the golden. The passes end 43 events apart.
    capture, golden = SOURCE / "fixtures/isle-targets.rdc", pixels(SOURCE / "goldens/crystal-isle.png")
    formats = ["rgba16f", "rgba32f", "rgba16", "a2bgr10", "a2rgb10", "r11g11b10f", "r5g6b5", "rg8", "depth", "uint",
               "rgba16f x4", "bgra8 x4"]
    events = {name: 40 + 43 * index for index, name in enumerate(formats)}
    assert "a target in R8G8B8A8_UINT" in failure_of(capture, target_call=events.pop("uint"))[1]
    lavapipe = {"VK_DRIVER_FILES": ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))}
    retrace("piglit", "dump", "-c", ",".join(map(str, events.values())), capture, env=lavapipe)
    made = {name: pixels(f"results/{capture.name}-{event}.png") for name, event in events.items()}

    for name, step in zip(formats, [1, 1, 1, 1, 1, 4, 9]):
        assert abs(made[name] - golden).max() <= step, name
    assert (made["rg8"] == golden * [1, 1, 0]).all()
    assert (made["depth"] == made["depth"][..., :1]).all() and made["depth"][135, 240, 0] < made["depth"][0, 0, 0]
    for name in "rgba16f x4", "bgra8 x4":
        assert 0.01 < (abs(made[name] - golden).max(axis=2) > 8).mean() < 0.1, name
    # Averaged samples make edges softer, which no single sample does.
    roughness = {name: (numpy.diff(made[name], axis=1) ** 2).sum() for name in ("bgra8 x4", "rgba16f")}
    assert roughness["bgra8 x4"] < 0.9 * roughness["rgba16f"]


@needs_corpus
@needs_renderdoc
def test_renderdoc_replays_es_with_its_alpha():
    done = retrace("piglit", "compare", "trace", "-p", CAPTURES, "glmark2-es2-shadow.rdc", "0", status=2)
    [file] = Path("results/trace").iterdir()
    picture = Image.open(file)
    assert (picture.mode, picture.size) == ("RGBA", (320, 240)) and len(picture.getcolors(1 << 16)) > 20
    assert file.name == f"glmark2-es2-shadow.rdc-49-{hashlib.md5(picture.tobytes()).hexdigest()}.png"
    assert "Renderer: llvmpipe" in done.stdout


@needs_renderdoc
def test_renderdoc_proves_the_gl_driver():
    result = run_case(RDC, status=1, ci_backends=["DirectGLES"], backend_overrides={
        "DirectGLES": {"env": {"GALLIUM_DRIVER": "zink"}}})["DirectGLES"]
    assert result["status"] == "error" and "another driver answered" in result["message"]


@needs_corpus
@needs_renderdoc
def test_a_capture_of_a_later_renderdoc_gets_a_clear_error():
    status, message = failure_of(CAPTURES / "too-new.rdc")
    assert status == "error" and "too-new.rdc" in message and "newer incompatible version of RenderDoc" in message


@pytest.mark.parametrize("name, cause", [pytest.param("a.rdc", "cannot open it", marks=needs_renderdoc),
                                         pytest.param("a.gfxr", "cannot read it", marks=needs_gfxreconstruct),
                                         ("a.what", "known extensions are .gfxr, .rdc, .trace, .trace-dxgi")])
def test_a_file_that_is_no_capture(name, cause):
    Path(name).write_text("not a capture")
    status, message = failure_of(name)
    assert status == "error" and name in message and cause in message


@pytest.mark.parametrize("capture", [pytest.param(GFXR, marks=needs_gfxreconstruct),
                                     pytest.param(CAPTURES / "vkcube.rdc", marks=[needs_corpus, needs_renderdoc])])
def test_a_vulkan_capture_cannot_run_on_the_gl_backend(capture):
    write_case(capture, ci_backends=["DirectGLES"])
    assert "cannot run on DirectGLES" in retrace("run", "cases.json", status=2).stderr
    done = retrace("replay", capture, "--backend", "DirectGLES", "-o", "a.png", status=None)
    assert done.returncode != 0 and "runs on DirectVulkan" in done.output
    retrace("replay", capture, "-o", "a.png")


@pytest.mark.parametrize("body, keys, status, cause", [
    ("", {}, "error", "exited with 0 but made no picture"),
    ("sys.exit('no such queue')", {}, "error", "no such queue"),
    ("os.kill(os.getpid(), signal.SIGKILL)", {}, "crash", "SIGKILL"),
    ("signal.pause()", {"timeout_seconds": 0.5}, "timeout", "time limit"),
    ("""print('Using "Other GPU" with driver: "other.so"')""", {}, "error", "ran on the Vulkan device 'Other GPU'"),
], ids=["silent", "status", "crash", "hang", "device"])
def test_a_tool_is_supervised(body, keys, status, cause):
    environment = {"RETRACE_GFXRECON_REPLAY": stand_in("tool", body), "RETRACE_GFXRECON_REPLAY_ARGS": "--wsi headless"}
    result = failure_of(GFXR, env=environment, target_call=1, **keys)
    assert result[0] == status and cause in result[1]


@pytest.mark.parametrize("trace, keys, variable, package", [
    (GFXR, {}, "RETRACE_GFXRECON_REPLAY", "gfxreconstruct"),
    (RDC, {}, "RETRACE_RENDERDOC_PYTHON", "python3-renderdoc"),
    ("a.trace", {"replayer": "apitrace"}, "RETRACE_EGLRETRACE", "apitrace"),
    ("a.trace-dxgi", {}, "RETRACE_WINE", "wine"),
])
def test_a_missing_tool_says_what_to_install(trace, keys, variable, package):
    write_trace("a.trace", RED)
    write_trace("a.trace-dxgi", RED)
    status, message = failure_of(trace, env={variable: "./gone"}, target_call=1, **keys)
    assert status == "error" and f"install the package {package}" in message and variable in message


def test_a_missing_module_or_xvfb_says_so_too(tmp_path):
    without_modules = {"RETRACE_RENDERDOC_PYTHON_ARGS": "-S -E"}
    assert "install the package python3-renderdoc" in failure_of(RDC, env=without_modules)[1]
    without_xvfb = {"PATH": tmp_path, "RETRACE_GFXRECON_REPLAY": stand_in("tool", "")}
    assert "install the package xvfb" in failure_of(GFXR, env=without_xvfb, target_call=1)[1]


def test_settings_in_order_of_precedence():
    def used(*options, **environment):
        retrace("piglit", "dump", "-c", "1", GFXR, *options, env=environment, status=1)
        [call] = take_calls()
        return call["name"], call["arguments"][:call["arguments"].index("--screenshots")], call["display"]

    for name in ["home", "here", "named", "piglits", "ours"]:
        stand_in(name, "")
    Path("config").mkdir()
    Path("config/piglit.conf").write_text("[replay]\ngfxrecon-replay_bin=./home\n")
    assert used(DISPLAY="unused") == ("home", ["--wsi", "xlib"], "unused")
    Path("piglit.conf").write_bytes(b"\xef\xbb\xbf; mine\r\n[core]\r\ngfxrecon-replay_bin = no\r\n[replay]\r\n"
                                    b"GFXRECON-replay_bin : ./here\r\n#gfxrecon-replay_bin = no\r\n"
                                    b"gfxrecon-replay_extra_args = -m rebind\r\n  --wsi headless\r\n")
    assert used() == ("here", ["-m", "rebind", "--wsi", "headless"], None)
    Path("named.conf").write_text("[DEFAULT]\ngfxrecon-replay_bin=./named\n")
    assert used("-f", "named.conf", WAYLAND_DISPLAY="unused") == ("named", [], None)
    piglits = {"PIGLIT_REPLAY_GFXRECON_REPLAY_BINARY": "./piglits",
               "PIGLIT_REPLAY_GFXRECON_REPLAY_EXTRA_ARGS": "--wsi display"}
    assert used(**piglits) == ("piglits", ["--wsi", "display"], None)
    assert used(**piglits, RETRACE_GFXRECON_REPLAY="./ours")[0] == "ours"
    Path("piglit.conf").write_text("\nwine_bin = wine\n")
    assert "piglit.conf:2: this setting stands before" in retrace("piglit", "dump", GFXR, status=1).stderr


def test_d3dretrace_under_a_stand_in_for_wine():
    wine = stand_in("wine", """
if "dump" in arguments:
    print("0024:fixme:ntdll:stub\\r\\n17 IDXGISwapChain::Present()\\r\\n\\r\\n42 IDXGISwapChain::Present()\\r\\n")
else:
    import shutil
    shutil.copy("one.png", arguments[-2].removeprefix("--snapshot-prefix=") + "0000000042.png")""")
    Image.frombytes("RGB", (SIDE, SIDE), pixels_of(RED)).save("one.png")
    trace = Path("a game.trace-dxgi").resolve()
    trace.write_text("opaque")
    environment = {"PIGLIT_REPLAY_WINE_BINARY": wine, "PIGLIT_REPLAY_WINE_D3DRETRACE_BINARY": "C:\\a b\\d3dretrace.exe"}
    assert run_case(trace, env=environment, ci_backends=["DirectGLES"])["DirectGLES"]["call"] == 42
    dump, replay = take_calls()
    assert dump["arguments"] == ["apitrace", "dump", "--calls=frame", str(trace)]
    assert replay["arguments"].pop(3).startswith("--snapshot-prefix=/")
    assert replay["arguments"] == ["C:\\a b\\d3dretrace.exe", "--headless", "--snapshot=42", str(trace)]
    assert replay["display"].startswith(":")


def test_the_private_display_admits_only_the_tool():
    tool = stand_in("tool", """
import ctypes
open_display = ctypes.CDLL("libX11.so.6").XOpenDisplay
open_display.restype = ctypes.c_void_p
with_cookie = bool(open_display(None))
os.environ["XAUTHORITY"] = os.devnull
sys.exit(f"admitted: {with_cookie}, then {bool(open_display(None))}")""")
    assert "admitted: True, then False" in failure_of(GFXR, env={"RETRACE_GFXRECON_REPLAY": tool}, target_call=1)[1]


def test_doctor_lists_the_tools():
    output = retrace("doctor", env={"RETRACE_WINE": "./gone"}, status=None).output
    for text in ["eglretrace", "gfxrecon-replay", "renderdoc", "Xvfb", "install the package wine"]:
        assert text in output


def test_the_second_manifest_is_among_our_own_tests_only():
    def registers_it(folder):
        """Follows the files that ctest reads."""
        text = (folder / "CTestTestfile.cmake").read_text()
        below = [folder / line.split('"')[1] for line in text.splitlines() if line.startswith("subdirs(")]
        included = [Path(line.split('"')[1]) for line in text.splitlines() if line.startswith("include(")]
        return (any("other-formats.yaml" in file.read_text() for file in included)
                or any(registers_it(sub) for sub in below if (sub / "CTestTestfile.cmake").exists()))

    assert registers_it(BUILD)
    for own_tests in [True, False]:
        run("cmake", "-S", SOURCE, "-B", "build", "-G", "Ninja", f"-DRETRACE_OWN_TESTS={own_tests}")
        assert registers_it(Path("build")) == own_tests
