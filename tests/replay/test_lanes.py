"""Backends and lanes: each runs in its mode, and fails where the mode was ignored in silence."""
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.fault_layer import STRIPES, replay, stripes_of, with_fault, write_stripes
from support.programs import retrace
from support.project import Project
from support.system import skip_without_driver_thread
from support.trace_writer import GL, GlScript

BACKENDS = ["DirectGLES", "DirectVulkan"]
LANES = ["monolith", "verify", "inproc", "spawn"]


@pytest.fixture(autouse=True)
def stripes(private_folders):
    write_stripes()


def manifest(case=None, **sections):
    cases = [{"name": "stripes", "trace_file": "stripes.trace", "golden": "stripes.png", **(case or {})}]
    Path("cases.json").write_text(json.dumps({"version": 1, **sections, "cases": cases}))
    return ["--manifest", "cases.json"]


def failure(*options, trace="stripes.trace", **how):
    account = replay(trace, *options, status=1, **how)
    assert account["status"] == "error" and not Path("out.png").exists()
    return account["message"]


@pytest.mark.parametrize("lane", LANES)
@pytest.mark.parametrize("backend", BACKENDS)
def test_mesa_runs_each_lane(backend, lane):
    skip_without_driver_thread(backend, lane)
    account = replay("stripes.trace", "--backend", backend, "--lane", lane, "--log", "log.txt")
    assert stripes_of() == STRIPES
    renderer = account["driver"]["renderer"].lower()
    assert ("zink" in renderer) == bool(account["device"]) == (backend == "DirectVulkan")
    assert ("virgl" in renderer) == ("runs in pid" in Path("log.txt").read_text()) == (lane == "spawn")
    assert account["driver"]["api"].startswith("OpenGL ES 3")
    assert lane != "verify" or not account["fast_forwarded"]


@pytest.mark.parametrize("backend, lane, fault, reason", [
    ("DirectGLES", "monolith", "renderer:zink (llvmpipe)", "holds 'zink'"),
    ("DirectGLES", "verify", "mute_debug", "debug output was not live"),
    ("DirectVulkan", "verify", "mute_debug", "debug output was not live"),
    ("DirectVulkan", "verify", "unset:VK_INSTANCE_LAYERS", "validation layer did not announce itself"),
    ("DirectGLES", "inproc", "unset:mesa_glthread", "no thread whose name ends in ':gl0'"),
    ("DirectGLES", "spawn", "unset:GALLIUM_DRIVER", "lacks 'virgl'"),
    ("DirectVulkan", "spawn", "unset:GALLIUM_DRIVER", "the renderer 'llvmpipe"),
])
def test_a_mode_that_was_ignored_fails(backend, lane, fault, reason):
    assert reason in failure("--backend", backend, "--lane", lane, *with_fault(fault))


def test_inproc_fails_where_zink_starts_no_thread():
    message = failure("--backend", "DirectVulkan", "--lane", "inproc", "--env", "mesa_glthread=false")
    assert "no thread whose name ends in ':gl0'" in message


@pytest.mark.parametrize("backend", BACKENDS)
def test_only_inproc_has_a_driver_thread(backend):
    lane = manifest(lanes={"looks": {"proof": {"thread_suffixes": ":gl0"}}})
    assert "no thread whose name ends in ':gl0'" in failure(*lane, "--backend", backend, "--lane", "looks")


def test_a_row_without_its_thread_is_skipped_only_where_the_manifest_says_so():
    project = Project(".", lanes={"inproc": {"env": {"mesa_glthread": "false"}}})
    project.add("square", split=True, ci_backends=BACKENDS)
    project.settings["backends"] = {"DirectGLES": {"optional_thread": "It has none."}}
    project.save()
    project.run("--lane", "inproc", status=1)
    assert project.statuses() == {"square/DirectGLES.inproc": "skip", "square/DirectVulkan.inproc": "error"}
    assert "It has none." in project.result("square", lane="inproc")["message"]
    project.run("--backend", "DirectGLES", "--lane", "monolith", "--lane", "inproc")
    project.run("--backend", "DirectGLES", "--lane", "inproc", "--expect-renderer", "Adreno", status=1)
    assert project.result("square", lane="inproc")["status"] == "error"


def test_the_doctor_holds_a_missing_thread_against_a_lane_that_was_asked_for():
    command = ["doctor", "--backend", "DirectGLES", *manifest(lanes={"inproc": {"env": {"mesa_glthread": "false"}}})]
    assert "missing  DirectGLES.inproc" in retrace(*command).stdout
    retrace(*command, "--lane", "inproc", status=1)


def test_the_renderer_must_name_the_vulkan_device_where_the_proof_says_so():
    named = manifest(backends={"DirectVulkan": {"proof": {"vulkan_device": True}}})
    message = failure(*named, "--backend", "DirectVulkan", *with_fault("renderer:zink (Other GPU)"))
    assert "does not name the device 'llvmpipe" in message


def test_direct_vulkan_falling_back_to_llvmpipe_fails():
    message = failure("--backend", "DirectVulkan", "--env", "GALLIUM_DRIVER=llvmpipe", "--env",
                      "LIBGL_ALWAYS_SOFTWARE=1", "--env", "MESA_LOADER_DRIVER_OVERRIDE=swrast")
    assert "lacks 'zink'" in message
    assert "another driver answered for DirectVulkan" in message and "'llvmpipe" in message


@pytest.mark.parametrize("options, variable, package", [
    ([], "__EGL_VENDOR_LIBRARY_FILENAMES", "libegl-mesa0"),
    (["--backend", "DirectVulkan"], "VK_DRIVER_FILES", "mesa-vulkan-drivers"),
    (["--backend", "DirectVulkan", "--device", "0"], "VK_DRIVER_FILES", "mesa-vulkan-drivers"),
    (["--backend", "DirectVulkan", "--lane", "verify"], "VK_LAYER_PATH", "vulkan-validationlayers"),
    (["--lane", "spawn"], "PATH", "virgl-server"),
])
def test_a_missing_part_says_what_to_install(options, variable, package, tmp_path):
    message = failure(*options, env={variable: tmp_path / "absent"})
    assert "install" in message and package in message


def test_a_library_that_is_none_is_named():
    assert "absent.so" in failure("--library", "./absent.so")
    assert "stripes.trace" in failure("--library", "./stripes.trace")


def test_device_picks_by_index_or_name():
    devices = json.loads(retrace("doctor", "--json", "--backend", "DirectGLES", "--lane", "monolith").stdout)["devices"]
    index = next(device["name"] for device in devices if "llvmpipe" in device["detail"])
    for wanted in (index, "LLVMpipe"):
        assert "llvmpipe" in replay("stripes.trace", "--backend", "DirectVulkan", "--device", wanted)["device"]
    Path("out.png").unlink()
    message = failure("--backend", "DirectVulkan", "--device", "Voodoo")
    assert "no Vulkan device 'Voodoo'" in message and f"{index}: llvmpipe" in message


def test_a_manifest_defines_softpipe():
    softpipe = {"extends": "DirectGLES", "env": {"GALLIUM_DRIVER": "softpipe", "LIBGL_ALWAYS_SOFTWARE": "1"},
                "proof": {"renderer_has": ["softpipe"]}}
    account = replay("stripes.trace", *manifest(backends={"softpipe": softpipe}), "--backend", "softpipe")
    assert account["driver"]["renderer"] == "softpipe" and stripes_of() == STRIPES


def test_known_gl_errors_are_counted_and_others_fail():
    gl = GlScript(16, 16)
    for _ in range(3):
        gl.glEnable(0xdead)
    gl.clear()
    first_swap = gl.swap()
    other = gl.glLineWidth(-1)
    gl.swap()
    gl.save(Path("errors.trace"))
    known = {"DirectGLES": {"known_messages": [{"match": "GL_INVALID_ENUM", "reason": "The game does that."}]}}
    options = [*manifest(backends=known), "--lane", "verify"]
    account = replay("errors.trace", *options, "--call", first_swap)
    assert account["known_messages"] == {"GL_INVALID_ENUM": 3} and account["messages"] == []
    account = replay("errors.trace", *options, status=1)
    assert account["status"] == "rejected" and f"call {other} (glLineWidth)" in account["message"]


def test_validation_errors_fail_unless_they_are_known():
    gl = GlScript(16, 16)
    gl.framebuffer(depth=(16, 16))
    gl.glEnable(GL.DEPTH_TEST)
    gl.colored_quad((1, 1, 1, 1))
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.clear()
    gl.swap()
    gl.save(Path("depth.trace"))
    options = ["--backend", "DirectVulkan", "--lane", "verify"]
    account = replay("depth.trace", *options, status=None)
    errors = [message for message in account["messages"] if message["kind"] == "validation"]
    if not errors:
        pytest.skip("this Zink raises no validation error in a depth-only pass")
    assert account["status"] == "rejected" and "Vulkan validation error" in account["message"]

    known = [{"match": error["text"], "reason": "Zink's own."} for error in errors]
    account = replay("depth.trace", *options, *manifest(backends={"DirectVulkan": {"known_messages": known}}))
    assert account["known_messages"] == {error["text"]: error["count"] for error in errors}


def test_spawn_runs_take_turns_with_servers_of_their_own():
    def server_of(index):
        replay("stripes.trace", "--lane", "spawn", "--log", f"{index}.log", output=f"{index}.png")
        assert stripes_of(f"{index}.png") == STRIPES
        return re.search(r"virgl_test_server runs in pid (\d+)", Path(f"{index}.log").read_text())[1]

    with ThreadPoolExecutor() as pool:
        servers = set(pool.map(server_of, range(3)))
    assert len(servers) == 3 and not any(Path("/proc", server).exists() for server in servers)
