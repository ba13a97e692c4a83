"""retrace replay, profile and doctor."""
import json
import shutil
import statistics
import tarfile
from pathlib import Path

import numpy
import pytest
from PIL import Image

from support.fault_layer import FAULT_LAYER, STRIPES, replay, stripes_of, with_fault, write_stripes
from support.programs import RETRACE, retrace, run
from support.system import mesa_version
from support.trace_writer import GL, GlScript


def test_replay_runs_in_full_unless_it_is_told_to_fast_forward():
    _, swap = write_stripes(frames=5)
    fast = replay("stripes.trace", "--fast-forward")
    assert stripes_of() == STRIPES
    assert fast["picture"] == {"file": "out.png", "call": swap, "width": 48, "height": 32}
    full = replay("stripes.trace")
    assert fast["fast_forwarded"] and not full["fast_forwarded"]
    assert full["calls_left_out"] == 0 < fast["calls_left_out"] and fast["calls_run"] < full["calls_run"]
    output = retrace("replay", "stripes.trace", "--fast-forward", "-o", "out.png").stdout
    assert f"fast-forward: {fast['calls_run']} calls run, {fast['calls_left_out']} left out" in output


def test_explain_says_what_kept_earlier_frames():
    gl = GlScript(32, 32)
    gl.clear()
    for left in (-1, -0.5, 0):
        gl.colored_quad((1, 0, 0, 1), left, -1, left + 0.5, 1)
        gl.swap()
    gl.save(Path("trail.trace"))
    lines = replay("trail.trace", "--explain")["explanation"]
    assert lines and lines[0] in retrace("replay", "trail.trace", "--explain", "-o", "out.png").stdout


def test_a_call_in_mid_frame_from_an_archive():
    draws, _ = write_stripes()
    with tarfile.open("game.tgz", "w:gz") as archive:
        archive.add("stripes.trace", "inner/game.trace")
    replay("game.tgz", "--call", draws[0], output="new folder/out.png")
    assert stripes_of("new folder/out.png") == [STRIPES[0], (0, 0, 0), (0, 0, 0)]


def test_size_fixes_the_window():
    write_stripes()
    replay("stripes.trace", "--size", "60x20")
    assert Image.open("out.png").size == (60, 20)


def write_bound_framebuffer():
    gl = GlScript(32, 32)
    gl.clear(1, 0, 0)
    framebuffer = gl.framebuffer(gl.texture(8, 4), depth=(8, 4))
    clear = gl.clear(0, 0, 1)
    gl.swap()
    gl.save(Path("bound.trace"))
    return framebuffer, clear


@pytest.mark.parametrize("source, size, color", [("framebuffer", (8, 4), (0, 0, 255)),
                                                 ("window", (32, 32), (255, 0, 0))])
def test_snapshot_from(source, size, color):
    write_bound_framebuffer()
    replay("bound.trace", "--snapshot-from", source)
    picture = Image.open("out.png").convert("RGB")
    assert (picture.size, picture.getpixel((0, 0))) == (size, color)


def test_dump_attachments_lists_sizes_formats_and_hashes():
    framebuffer, clear = write_bound_framebuffer()
    retrace("replay", "bound.trace", "--dump-attachments", f"{clear}:dump:1")
    dump = json.loads(Path("dump:1/attachments.json").read_text())
    found = {(each["framebuffer"], each["attachment"]): each for each in dump["attachments"]}
    assert dump["call"] == clear and {(0, "color0"), (framebuffer, "depth"), (framebuffer, "stencil")} < set(found)
    color = found[framebuffer, "color0"]
    assert (color["width"], color["height"], len(color["sha256"])) == (8, 4, 64) and "RGBA8" in color["format"]
    assert color["sha256"] != found[0, "color0"]["sha256"]
    assert Image.open(Path("dump:1", color["file"])).convert("RGB").getpixel((0, 0)) == (0, 0, 255)


def test_gl_errors_and_shader_logs_are_printed_with_their_calls():
    gl = GlScript(32, 32)
    gl.shader(GL.FRAGMENT_SHADER, "void main() { not_declared = 1; }")
    compile_call = gl.last_call
    gl.glEnable(0xdead)
    gl.clear()
    gl.swap()
    gl.save(Path("noisy.trace"))
    errors = retrace("replay", "noisy.trace", "--full-replay", "-o", "out.png").stderr
    assert f"call {compile_call} (glCompileShader): shader compile log" in errors and "not_declared" in errors
    assert "GL error" in errors and "GL_INVALID_ENUM" in errors


def test_a_failed_replay_exits_with_1_and_keeps_the_old_picture():
    _, swap = write_stripes()
    Path("out.png").write_text("old")
    assert str(swap + 5) in retrace("replay", "stripes.trace", "--call", swap + 5, "-o", "out.png", status=1).stderr
    Path("junk.trace").write_text("junk")
    errors = retrace("replay", "junk.trace", "-o", "out.png", status=1).stderr
    assert "junk.trace" in errors and "not available" not in errors
    assert Path("out.png").read_text() == "old"


@pytest.mark.parametrize("arguments, complaint", [
    ("replay absent.trace -o out.png", "absent.trace"),
    ("replay notes.txt -o out.png", "the known extensions are"),
    ("replay stripes.trace", "give -o"),
    ("replay stripes.trace -o stripes.trace", "would replace the trace"),
    ("replay stripes.trace -o out.png --backend Glide", "DirectGLES, DirectVulkan"),
    ("replay stripes.trace -o out.png --replayer other", "no replayer 'other'"),
    ("replay stripes.trace -o out.png --size 12", "WxH"),
    ("replay stripes.trace -o out.png --size 0x5", "at least one pixel"),
    ("replay stripes.trace -o out.png --timeout 0", "more than 0"),
    ("replay stripes.trace -o out.png --env NAME", "NAME=VALUE"),
    ("replay stripes.trace -o out.png --explain --full-replay", "--explain"),
    ("replay stripes.trace --dump-attachments 5", "CALL:DIR"),
    ("profile stripes.trace --last 0", "at least 1"),
    ("profile stripes.trace --backend DirectGLES --backend DirectVulkan --runs 1", "confidence interval"),
    ("profile stripes.trace --backend DirectGLES --backend DirectGLES --backend DirectGLES", "two to compare"),
    ("doctor --lane fast", "unknown lane 'fast'"),
])
def test_unusable_arguments(arguments, complaint):
    write_stripes()
    Path("notes.txt").write_text("notes")
    assert complaint in retrace(*arguments.split(), status=2).stderr


def test_the_worker_is_found_in_the_installed_place():
    write_stripes()
    for folder in ("bin", "libexec/retrace"):
        Path(folder).mkdir(parents=True)
    command = [shutil.copy(RETRACE, "bin"), "replay", "stripes.trace", "-o", "out.png"]
    assert "retrace-worker is neither in" in run(*command, status=1).stderr
    shutil.copy(RETRACE.with_name("retrace-worker"), "libexec/retrace")
    run(*command)
    assert stripes_of() == STRIPES


def test_profile_summarizes_the_last_frames_of_a_full_replay():
    write_stripes(frames=8)
    options = with_fault("calls:calls.txt")[:-1]
    profile = json.loads(retrace("profile", "stripes.trace", "--last", "5", "--json", *options).stdout)
    [backend] = profile["backends"]
    assert len(backend["frames_ms"]) == 8 and min(backend["frames_ms"]) > 0 and profile["comparison"] is None
    last = backend["frames_ms"][-5:]
    expected = [statistics.mean(last), statistics.median(last), numpy.percentile(last, 95)]
    assert [backend["mean_ms"], backend["median_ms"], backend["p95_ms"]] == pytest.approx(expected)
    calls = Path("calls.txt").read_text().split()
    assert calls.count("glDrawArrays") == 24

    Path("calls.txt").unlink()
    table = retrace("profile", "stripes.trace", "--finish", *options).stdout
    assert Path("calls.txt").read_text().split().count("glFinish") >= calls.count("glFinish") + 7
    assert [line.split()[0] for line in table.splitlines() if line.startswith(" ")] == [
        "frame", *"01234567", "mean", "median", "p95"]


def test_profile_compares_two_backends():
    write_stripes(frames=3)
    both = ["profile", "stripes.trace", "--backend", "DirectGLES", "--backend", "DirectVulkan", "--warm-ups", "0"]
    profile = json.loads(retrace(*both, "--runs", "2", "--json").stdout)
    first, second = ([statistics.mean(each) for each in backend["runs_ms"]] for backend in profile["backends"])
    comparison = profile["comparison"]
    assert comparison["ratio"] == pytest.approx(statistics.geometric_mean(numpy.divide(second, first)))
    assert comparison["low"] <= comparison["ratio"] <= comparison["high"]
    assert "zink" in profile["backends"][1]["renderer"]
    assert "times as long as DirectGLES (95% confidence: " in retrace(*both, "--runs", "2").stdout


def test_profile_fails_with_its_replay():
    write_stripes()
    assert "SIGSEGV" in retrace("profile", "stripes.trace", *with_fault("crash:1")[:-1], status=1).stderr


def test_doctor_tries_every_backend_and_lane():
    findings = json.loads(retrace("doctor", "--json").stdout)
    may_fail = "DirectGLES.inproc" if mesa_version() >= (23, 0) else None  # It has no driver thread.
    assert [each["name"] for each in findings["drivers"] if each["ok"] or each["name"] == may_fail] == [
        backend + lane for backend in ("DirectGLES", "DirectVulkan") for lane in ("", ".verify", ".inproc", ".spawn")]
    assert any("llvmpipe" in device["detail"] for device in findings["devices"])
    assert "eglretrace" in [tool["name"] for tool in findings["tools"]]


def test_doctor_says_what_to_install(tmp_path):
    output = retrace("doctor", "--lane", "monolith", "--lane", "spawn", status=1,
                     env={"PATH": tmp_path, "VK_DRIVER_FILES": tmp_path / "absent"}).stdout
    assert "  ok       DirectGLES " in output and "  FAILED   DirectVulkan " in output
    assert all(package in output for package in ("virgl-server", "mesa-vulkan-drivers", "apitrace"))


def test_doctor_tries_the_modes_of_a_mobilegl_build():
    command = ["doctor", "--mobilegl-library", FAULT_LAYER, "--backend", "DirectGLES", "--lane", "inproc"]
    retrace(*command)
    assert "did not run in its mode" in retrace(*command, status=1, env={"RETRACE_FAULT": "ignore_modes"}).stdout
