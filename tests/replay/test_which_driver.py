"""The driver that was asked for is the one that answers, or the replay is an error."""
import json
import os
import shutil
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER, STRIPES, replay, stripes_of, with_fault, write_stripes
from support.programs import BUILD, RETRACE, RETRACE_TESTS, retrace, run
from support.project import GLES, VULKAN, Project, run_printed

ON_VULKAN = ["--backend", VULKAN]
SYSTEM_LIBRARIES = next(Path("/usr/lib").glob("*/libEGL_mesa.so.0")).parent
MESA_VENDOR = Path("/usr/share/glvnd/egl_vendor.d/50_mesa.json")
OTHER = "Other Vendor GPU"


@pytest.fixture(autouse=True)
def stripes(private_folders, monkeypatch):
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    write_stripes()


def renderer(*options, **how):
    account = replay("stripes.trace", *options, **how)
    assert stripes_of() == STRIPES
    Path("out.png").unlink()
    return account["driver"]["renderer"]


def failure(*options, **how):
    account = replay("stripes.trace", *options, status=1, **how)
    assert account["status"] == "error" and not Path("out.png").exists()
    return account["message"]


def manifest(**sections):
    cases = [{"name": "stripes", "trace_file": "stripes.trace", "golden": "stripes.png"}]
    Path("cases.json").write_text(json.dumps({"version": 1, **sections, "cases": cases}))
    return ["--manifest", "cases.json"]


@pytest.mark.parametrize("option", ["--library", "--mobilegl-library", "--mesa", "--device", "--expect-renderer"])
def test_an_empty_choice_is_refused(option):
    project = Project(".")
    project.add("square")
    for words in [option, ""], [option + "="]:
        for done in project.run(*words, status=2), project.run_gtest(*words, status=2):
            assert f"{option}: the value is empty" in done.stderr
    assert project.statuses() == {}


def test_bisect_refuses_an_empty_library_on_one_side():
    assert "the value is empty" in retrace("bisect", "stripes.trace", "--bad-library", "", status=2).stderr


@pytest.mark.parametrize("lane", ["monolith", "spawn"])
def test_the_shells_driver_is_obeyed(lane):
    assert "softpipe" in renderer("--lane", lane, env={"GALLIUM_DRIVER": "softpipe"}).lower()


@pytest.mark.parametrize("variable, value, options, settings", [
    ("GALLIUM_DRIVER", "softpipe", ON_VULKAN, {}),
    ("GALLIUM_DRIVER", "softpipe", [*ON_VULKAN, "--lane", "spawn"], {}),
    ("GALLIUM_DRIVER", "softpipe", [], {"software_drivers": True}),
    ("MESA_LOADER_DRIVER_OVERRIDE", "iris", [], {"software_drivers": True}),
    ("LIBGL_ALWAYS_SOFTWARE", "true", ["--env", "LIBGL_ALWAYS_SOFTWARE=0"], {}),
    ("VK_DRIVER_FILES", "mine.json", ON_VULKAN, {"backends": {VULKAN: {"env": {"VK_DRIVER_FILES": "other.json"}}}}),
    ("MOBILEGL_BACKEND_TYPE", VULKAN, ["--mobilegl-library", FAULT_LAYER], {}),
    ("MOBILEGL_TRANSPORT", "inproc", ["--mobilegl-library", FAULT_LAYER], {}),
])
def test_the_shells_driver_is_refused_where_the_backend_names_another(variable, value, options, settings):
    message = failure(*options, *manifest(**settings), env={variable: value})
    assert f"your environment has {variable}={value}" in message and f"unset {variable}" in message


def test_the_shells_driver_may_agree_with_the_backend():
    assert "zink" in renderer(*ON_VULKAN, env={"GALLIUM_DRIVER": "zink"})
    assert "llvmpipe" in renderer(*manifest(software_drivers=True), env={"LIBGL_ALWAYS_SOFTWARE": "true"})


def test_the_shells_vulkan_device_is_obeyed_or_refused():
    assert "llvmpipe" in renderer(*ON_VULKAN, env={"MESA_VK_DEVICE_SELECT": "10005:0"})
    assert "MESA_VK_DEVICE_SELECT=1234:5678" in failure(*ON_VULKAN, env={"MESA_VK_DEVICE_SELECT": "1234:5678"})


def test_the_shell_does_not_change_a_lanes_mode():
    account = replay("stripes.trace", env={"MESA_NO_ERROR": "1"})
    assert ["MESA_NO_ERROR=1 is ignored" in each["text"] for each in account["messages"]] == [True]


@pytest.mark.parametrize("options", [[], ["--library", FAULT_LAYER], ["--lane", "spawn"]])
def test_a_hardware_driver_that_does_not_start_is_an_error(options):
    iris = {"MESA_LOADER_DRIVER_OVERRIDE": "iris"}
    for message in failure(*options, env=iris), failure(*options, *manifest(backends={GLES: {"env": iris}})):
        assert "another driver answered" in message and "MESA_LOADER_DRIVER_OVERRIDE=iris" in message


def test_piglits_rows_prove_the_shells_driver_too():
    done = retrace("piglit", "dump", "stripes.trace", env={"MESA_LOADER_DRIVER_OVERRIDE": "iris"}, status=1)
    assert "MESA_LOADER_DRIVER_OVERRIDE=iris" in done.stderr


@pytest.fixture
def beside_a_gpu(monkeypatch):
    """Replays in a mount namespace whose /dev has the name of a render node, for which no driver starts."""
    monkeypatch.delenv("LIBGL_ALWAYS_SOFTWARE")
    Path("dev/dri").mkdir(parents=True)
    for name in "null", "urandom", "dri/renderD128":
        Path("dev", name).touch()
    script = 'for n in null urandom; do mount --bind /dev/$n dev/$n; done; mount --rbind dev /dev; exec "$@"'
    inside = ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]), "--mount", "sh", "-ec", script, "sh"]
    if (tried := run(*inside, "true", status=None)).returncode != 0:
        pytest.skip(f"cannot make a mount namespace: {tried.stderr}")
    return lambda *options, **how: run(*inside, RETRACE, "replay", "stripes.trace", "-o", "out.png", *options, **how)


@pytest.mark.parametrize("options", [[], ON_VULKAN, ["--lane", "spawn"], ["--library", FAULT_LAYER],
                                     [*ON_VULKAN, "--device", "0"], ["--expect-renderer", "Mesa"]])
def test_software_beside_a_gpu_is_an_error(beside_a_gpu, options):
    output = beside_a_gpu(*options, status=1).output
    assert "this machine has a GPU (/dev/dri/renderD128)" in output and "LIBGL_ALWAYS_SOFTWARE=1" in output
    assert not Path("out.png").exists()


@pytest.mark.parametrize("backend", [GLES, VULKAN])
def test_software_beside_a_gpu_can_be_asked_for(beside_a_gpu, backend):
    beside_a_gpu("--backend", backend, env={"LIBGL_ALWAYS_SOFTWARE": "1"})
    for options in manifest(software_drivers=True), ["--device", "llvmpipe"], ["--expect-renderer", "llvmpipe"]:
        beside_a_gpu("--backend", backend, *options)


@pytest.fixture
def other_vendor(monkeypatch):
    """A folder of vendors in which another comes before Mesa."""
    monkeypatch.delenv("LIBGL_ALWAYS_SOFTWARE")
    folder = Path("vendors").resolve()
    folder.mkdir()
    (folder / "10_other.json").write_text(json.dumps(
        {"file_format_version": "1.0.0", "ICD": {"library_path": str(BUILD.resolve() / "lib/libother_vendor.so")}}))
    shutil.copy(MESA_VENDOR, folder)
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_DIRS", str(folder))
    return folder


@pytest.mark.parametrize("as_files", [False, True])
def test_mesas_presets_reach_mesa_behind_another_vendor(other_vendor, monkeypatch, as_files):
    if as_files:
        monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", f"{other_vendor}/10_other.json:{MESA_VENDOR}")
        monkeypatch.delenv("__EGL_VENDOR_LIBRARY_DIRS")
    assert renderer() == OTHER
    assert renderer(*manifest(software_drivers=True)).startswith("llvmpipe")
    assert renderer(env={"GALLIUM_DRIVER": "softpipe"}) == "softpipe"
    for lane in "monolith", "inproc", "spawn":
        assert "zink" in renderer(*ON_VULKAN, "--lane", lane)


def test_mesas_presets_fail_where_there_is_only_another_vendor(other_vendor):
    (other_vendor / MESA_VENDOR.name).unlink()
    assert "GALLIUM_DRIVER=llvmpipe" in failure(*manifest(software_drivers=True))
    assert "lacks 'zink'" in failure(*ON_VULKAN)


def test_device_picks_the_egl_device(other_vendor):
    findings = json.loads(retrace("doctor", "--json", "--backend", GLES, "--lane", "monolith").stdout)
    devices = {device["detail"].split(" (")[0]: device["name"] for device in findings["egl_devices"]}
    assert devices[OTHER] == "0"
    for wanted in "other vendor", "0":
        assert renderer("--device", wanted) == OTHER
    for wanted in "LLVMpipe", devices["llvmpipe"]:
        assert renderer("--device", wanted).startswith("llvmpipe")
    assert renderer("--device", "other", *manifest(software_drivers=True)) == OTHER
    for wanted in "NVIDIA", "17":
        message = failure("--device", wanted)
        assert f"no EGL device '{wanted}'" in message and f"0: {OTHER}" in message


def test_a_device_that_cannot_be_picked_must_be_the_one_that_answers(other_vendor):
    """Neither virgl's server nor an outside tool takes an EGL device."""
    assert "does not name the device 'llvmpipe" in failure("--device", "llvmpipe", "--lane", "spawn")
    assert OTHER in renderer("--device", "other", "--lane", "spawn")
    if shutil.which("eglretrace"):
        assert "does not name the device 'llvmpipe" in failure("--device", "llvmpipe", "--replayer", "apitrace")


@pytest.mark.parametrize("lacks_es", [False, True])
def test_the_spawn_server_is_started_again_only_for_a_driver_without_es(other_vendor, lacks_es):
    server = Path("virgl_test_server")
    # Without ES, the server starts and listens, and fails its first client.
    server.write_text(f"""#!/bin/sh
        echo "$*" >>starts
        case "$OTHER_VENDOR_LACKS_ES $*" in 1*--use-gles) export __EGL_VENDOR_LIBRARY_FILENAMES=/none;; esac
        exec {shutil.which(server.name)} "$@"\n""")
    server.chmod(0o755)
    variables = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", **({"OTHER_VENDOR_LACKS_ES": 1} if lacks_es else {})}
    assert OTHER in renderer("--lane", "spawn", env=variables)
    assert ["--use-gles" in line for line in Path("starts").read_text().splitlines()] == [True] + [False] * lacks_es


def test_expect_renderer_looks_at_the_renderer_and_the_version():
    for text in "LLVMpipe", "Mesa":
        renderer("--expect-renderer", text)
    message = failure("--expect-renderer", "Adreno")
    assert "'Adreno'" in message and "llvmpipe" in message and "Mesa" in message


@pytest.mark.parametrize("command", [
    "run cases.yaml", "add cases.yaml stripes.trace", "audit cases.yaml", "profile stripes.trace",
    "bisect stripes.trace --bad DirectVulkan", f"bisect stripes.trace --bad-library {FAULT_LAYER} --good-library "
    f"{FAULT_LAYER}", "serve stripes.trace --port 0", "doctor --lane monolith", "piglit dump stripes.trace", ""])
def test_every_command_that_takes_a_driver_holds_it_to_expect_renderer(command):
    Project(".").add("square")
    program = [RETRACE, *command.split()] if command else [RETRACE_TESTS, "--manifest", "cases.yaml"]
    done = run(*program, "--expect-renderer", "Adreno", status=None, timeout=120)
    assert done.returncode != 0 and "holds 'Adreno', which --expect-renderer" in done.output


def test_a_printed_command_keeps_the_choice():
    project = Project(".")
    project.add("square")
    project.run("--expect-renderer", "Adreno 7", status=1)
    assert "'Adreno 7'" in run_printed(project.result("square")["commands"]["repeat"], status=1).output


def test_a_library_on_direct_vulkan_is_proved_by_the_device_that_it_opened():
    assert renderer(*ON_VULKAN, *with_fault("renderer:Own layer")) == "Own layer"
    on_llvmpipe = ["--env", "GALLIUM_DRIVER=", "--env", "MESA_LOADER_DRIVER_OVERRIDE="]
    message = replay("stripes.trace", *ON_VULKAN, *with_fault("renderer:zink (llvmpipe),unset:GALLIUM_DRIVER"),
                     *on_llvmpipe, status=1)["message"]
    assert "opened no Vulkan device" in message


def test_mobilegls_gles_backend_does_not_pass_as_vulkan():
    """Zink would open a Vulkan device for it."""
    assert "holds 'Espryt'" in failure(*ON_VULKAN, "--library", FAULT_LAYER, env={"MOBILEGL_BACKEND_TYPE": GLES})
    assert "Magma" in renderer(*ON_VULKAN, "--library", FAULT_LAYER, env={"MOBILEGL_BACKEND_TYPE": VULKAN})


def write_icd(file, library):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"file_format_version": "1.0.0",
                                "ICD": {"api_version": "1.1.0", "library_path": str(library)}}))


def copy_of_mesa(layout):
    """The system's Mesa, laid out as Meson builds or installs it."""
    tree = Path("my {mesa}").resolve()
    egl, gallium, dri, vulkan = [tree / folder for folder in {
        "install": ["lib/x86_64-linux-gnu"] * 2 + ["lib/x86_64-linux-gnu/dri", "lib/x86_64-linux-gnu"],
        "build": ["src/egl"] + ["src/gallium/targets/dri"] * 2 + ["src/gallium/targets/lavapipe"]}[layout]]
    for folder, patterns in [(egl, ["libEGL_mesa.so.0"]), (gallium, ["libgallium*.so"]),
                             (dri, ["dri/swrast_dri.so", "dri/zink_dri.so"]), (vulkan, ["libvulkan_lvp.so"])]:
        folder.mkdir(parents=True, exist_ok=True)
        for file in [file for pattern in patterns for file in SYSTEM_LIBRARIES.glob(pattern)]:
            shutil.copy(file, folder)
    icd = vulkan / "lvp_devenv_icd.x86_64.json" if layout == "build" else tree / "share/vulkan/icd.d/lvp_icd.json"
    write_icd(icd, vulkan / "libvulkan_lvp.so")
    return tree, icd


@pytest.fixture
def tree():
    tree, _ = copy_of_mesa("install")
    yield tree
    shutil.rmtree(tree)


@pytest.mark.parametrize("layout", ["install", "build"])
def test_mesa_loads_a_tree_and_proves_it(layout):
    tree, icd = copy_of_mesa(layout)
    renderer("--mesa", tree, "--log", "gles.txt", "--env", "LD_DEBUG=files")
    renderer(*manifest(backends={VULKAN: {"mesa": tree.name}}), *ON_VULKAN, "--log", "vulkan.txt",
             "--env", "LD_DEBUG=files")
    started = [line.split("calling init: ")[1] for log in ("gles.txt", "vulkan.txt")
               for line in Path(log).read_text().splitlines() if "calling init: " in line]
    of_mesa = [file for file in started if any(part in file for part in ("_mesa.so", "gallium", "_dri.so", "_lvp"))]
    assert len(of_mesa) >= 5 and all(file.startswith(str(tree)) for file in of_mesa)

    write_icd(icd, SYSTEM_LIBRARIES / "libvulkan_lvp.so")  # As after an install with DESTDIR.
    assert "libvulkan_lvp.so, which is not in" in failure("--mesa", tree, *ON_VULKAN)
    for driver in [*tree.rglob("*_dri.so"), *tree.rglob("libgallium*")]:
        driver.unlink()
    assert f"which is not in {tree}" in failure("--mesa", tree)
    shutil.rmtree(tree)


def test_a_tree_keeps_its_shader_cache_apart_from_that_of_other_versions(tree):
    renderer("--mesa", tree, env={"MESA_SHADER_CACHE_DIR": Path("new/shaders").resolve(),
                                  "MESA_SHADER_CACHE_DISABLE": "false"})
    own, = Path("new/shaders").iterdir()
    assert own.name.startswith("retrace-mesa-") and list(own.iterdir())


def test_a_tree_of_vulkan_drivers_alone_runs_under_the_systems_zink(tree):
    next(tree.rglob("libEGL_mesa.so.0")).unlink()
    assert "zink" in renderer("--mesa", tree, *ON_VULKAN)
    assert "is no build or install tree of Mesa" in failure("--mesa", tree)


def test_a_folder_without_mesa_is_refused():
    assert "absent: is no build or install tree of Mesa" in failure("--mesa", "absent", *ON_VULKAN)


def test_variables_that_miss_a_tree_do_not_test_the_systems_mesa(tree):
    vendor = tree / "share/glvnd/egl_vendor.d" / MESA_VENDOR.name
    vendor.parent.mkdir(parents=True)
    shutil.copy(MESA_VENDOR, vendor)
    message = failure("--env", f"__EGL_VENDOR_LIBRARY_FILENAMES={vendor}")
    assert f"which is not in {tree}" in message and "--mesa" in message
    message = failure("--env", f"LIBGL_DRIVERS_PATH={Path.cwd()}")
    assert "in spite of LIBGL_DRIVERS_PATH" in message or "DirectGLES" in message and "does not start" in message
