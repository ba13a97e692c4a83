"""--mobilegl-library, on the stand-in: the variables that it sets, and each of its proofs."""
import json
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER, STRIPES, replay, stripes_of, write_stripes
from support.programs import retrace
from support.project import GLES, VULKAN, Project

BACKENDS = [GLES, VULKAN]
MOBILEGL = ["--mobilegl-library", FAULT_LAYER]


@pytest.fixture(autouse=True)
def stripes(private_folders):
    write_stripes()


def failure(*options, fault="", **variables):
    account = replay("stripes.trace", *MOBILEGL, *options, status=1, env={"RETRACE_FAULT": fault, **variables})
    assert account["status"] == "error" and not Path("out.png").exists()
    return account["message"]


def variables(*options, **how):
    """What a process beside the driver sees, which gets the backend's variables."""
    script = "import json, os, socket, time; json.dump(dict(os.environ), open('seen.json', 'w')); " \
             "s = socket.socket(socket.AF_UNIX); s.bind(os.environ['SOCKET']); s.listen(); time.sleep(600)"
    helper = {"command": ["/usr/bin/python3", "-c", script], "env": {"SOCKET": "{logs}/s"}, "socket": "{logs}/s"}
    Project(".", lanes={"watched": {"helper": helper}}).add("square")
    replay("stripes.trace", *MOBILEGL, "--manifest", "cases.yaml", "--lane", "watched", *options, **how)
    return json.loads(Path("seen.json").read_text())


def test_it_sets_what_mobilegls_own_tests_set(monkeypatch):
    monkeypatch.delenv("LIBGL_ALWAYS_SOFTWARE", raising=False)
    seen = variables()
    assert seen.items() >= {"MOBILEGL_BACKEND_TYPE": GLES, "EGL_PLATFORM": "surfaceless",
                            "MOBILEGL_VALIDATE_SPIRV": "1", "MOBILEGL_TRACE_SKIP_AUTODESTROY": "1",
                            "MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}.items()
    assert not seen.keys() & {"LIBGL_ALWAYS_SOFTWARE", "GALLIUM_DRIVER", "MOBILEGL_MAGMA_R11G11B10F_FALLBACK"}
    seen = variables("--backend", VULKAN, env={"MOBILEGL_VALIDATE_SPIRV": "0"})
    assert (seen["MOBILEGL_MAGMA_R11G11B10F_FALLBACK"], seen["MOBILEGL_VALIDATE_SPIRV"]) == ("1", "0")


@pytest.mark.parametrize("lane", ["monolith", "verify", "inproc", "spawn"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_each_lane_runs(backend, lane):
    replay("stripes.trace", *MOBILEGL, "--backend", backend, "--lane", lane, "--log", "log.txt")
    assert stripes_of() == STRIPES
    assert f"Active backend type set to {backend}" in Path("log.txt").read_text()


@pytest.mark.parametrize("backend, name", [(GLES, "Espryt"), (VULKAN, "Magma")])
def test_another_library_is_no_mobilegl(backend, name):
    account = replay("stripes.trace", "--mobilegl-library", "libEGL.so.1", "--backend", backend, status=1)
    assert f"lacks '{name}'" in account["message"]


def test_the_other_backend_is_found_by_the_renderer_and_by_the_log():
    assert "lacks 'Magma'" in failure("--backend", VULKAN, fault=f"backend:{GLES}")
    assert f"log lacks 'Active backend type set to {GLES}'" in failure(fault=f"backend:{VULKAN},renderer:Espryt")


def test_direct_vulkan_must_name_its_device():
    assert "does not name the device" in failure("--backend", VULKAN, fault="renderer:Magma (Other GPU)")


@pytest.mark.parametrize("lane, line", [("verify", "verify armed"), ("inproc", "inproc - the MGPipe record stream"),
                                        ("spawn", "spawn - the MGPipe record stream")])
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_build_that_ignores_the_mode_fails(backend, lane, line):
    message = failure("--backend", backend, "--lane", lane, fault="ignore_modes")
    assert "did not run in its mode" in message and line in message


def test_a_server_that_never_ran_fails():
    assert "spawn ARMED" in failure("--lane", "spawn", MOBILEGL_IPC_SERVER_PATH="other")


def test_a_server_over_tcp_has_a_line_of_its_own():
    """The stand-in only writes logs, and connects nowhere."""
    assert "control=tcp data=stream server=" in failure("--lane", "spawn", MOBILEGL_IPC_CONTROL="tcp://unused")


@pytest.mark.parametrize("lane", ["inproc", "spawn"])
def test_a_split_lane_fails_without_the_servers_log_or_with_an_unsound_serial(lane):
    assert "wrote no mobilegl.server.log" in failure("--lane", lane, fault="no_server_log")
    line = "MGWIRE-FLOOR unsound-serial-complete #1"
    assert line in failure("--lane", lane, fault=f"log:mobilegl.server.log={line}")


@pytest.mark.parametrize("lane, file", [("verify", "mobilegl.log"), ("inproc", "mobilegl.client.log"),
                                        ("spawn", "mobilegl.server.log")])
def test_a_fatal_line_in_any_log_fails(lane, file):
    assert "Fatal{StandIn}" in failure("--lane", lane, fault=f"fatal:{file}")


def test_a_crash_comes_with_its_fatal_line():
    account = replay("stripes.trace", *MOBILEGL, "--lane", "verify", status=1,
                     env={"RETRACE_FAULT": "fatal:mobilegl.log,crash:1"})
    assert account["status"] == "crash" and "Fatal{StandIn}" in account["message"]


@pytest.mark.parametrize("renderer, is_set", [("Espryt (ANGLE (Mesa))", True), ("Espryt (Mesa)", False)])
def test_the_angle_switch_is_set_on_angle_only(renderer, is_set):
    project = Project(".")
    project.add("square", avoid_angle_llvmpipe_explicit_lod_bias=True)
    project.run(*MOBILEGL, env={"RETRACE_FAULT": f"renderer:{renderer}"})
    assert ("AVOID_EXPLICIT_LOD_BIAS" in (project.row_folder("square") / "log.txt").read_text()) == is_set


@pytest.mark.parametrize("is_set", [True, False])
def test_coherent_as_flush_becomes_its_variable(is_set):
    project = Project(".")
    project.add("square", coherent_as_flush=is_set)
    project.run(*MOBILEGL)
    assert ("MOBILEGL_COHERENT_AS_FLUSH" in (project.row_folder("square") / "log.txt").read_text()) == is_set


def test_it_does_not_go_with_library():
    done = retrace("replay", "stripes.trace", "-o", "out.png", *MOBILEGL, "--library", FAULT_LAYER, status=2)
    assert "--library and --mobilegl-library both name" in done.stderr
