"""`requires`, and the status `skip`."""
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support.cmake_project import Build
from support.fault_layer import FAULT_LAYER
from support.programs import retrace, run
from support.project import GLES, Project, draw_square
from support.trace_writer import GL, Enum, GlScript, Pointer

SOFTPIPE = {"extends": GLES, "env": {"GALLIUM_DRIVER": "softpipe", "LIBGL_ALWAYS_SOFTWARE": "1"}}
ABSENT = {"extensions": ["GL_NONE_such_thing"]}


@pytest.fixture
def project():
    return Project("project")


def test_add_finds_what_a_trace_needs_and_a_lesser_driver_skips_it():
    project = Project("project", backends=(GLES, "softpipe"))
    project.settings["backends"] = {"softpipe": SOFTPIPE}
    project.save()
    gl = GlScript(64, 64, api="core")
    for _ in range(9):
        draw_square(gl, (255, 0, 0))
    retrace("add", project.manifest, gl.save(Path("modern.trace")))
    case, = yaml.safe_load(project.manifest.read_text())["cases"]
    assert case["requires"] == {"gl": "4.3"} and "trimmed" in case["derived_from"]

    assert "1 of 2 rows passed (1 pass, 1 skip)" in project.run().stdout
    assert project.result("modern", "softpipe")["message"] == (
        "the case requires OpenGL 4.3, which softpipe lacks: it has OpenGL 3.3")
    assert "[  SKIPPED ] 1 test" in project.run_gtest().stdout
    retrace("report", project.output, "--manifest", project.manifest, "--junit", "j.xml", "--markdown", "m.md")
    assert ElementTree.parse("j.xml").getroot().get("skipped") == "1" and "1 skip" in Path("m.md").read_text()
    assert len(json.loads(retrace("audit", project.manifest, "--json").stdout)["skipped"]) == 1


def test_add_names_the_extension_of_a_newer_function_and_the_version_of_a_shader():
    gl = GlScript(64, 64, api="es2")
    gl.egl("eglBindAPI", api=Enum("EGL_OPENGL_API", 0x30a2))
    gl.egl("eglCreateContext", Pointer(7), dpy=gl.DISPLAY, config=gl.CONFIG, share_context=None,
           attrib_list=[Enum("EGL_CONTEXT_MAJOR_VERSION", 0x3098), 3, gl.EGL_NONE])
    gl.make_current(Pointer(7))
    gl.glClipControl(GL.LOWER_LEFT, GL.NEGATIVE_ONE_TO_ONE)
    gl.glPushDebugGroup(GL.DEBUG_SOURCE_APPLICATION, 0, -1, "a label, which no picture needs")
    gl.glCreateShader(GL.VERTEX_SHADER, result=9)
    gl.glShaderSource(9, 1, ["#version 120\n#extension GL_ARB_draw_instanced: require\n"
                             "#extension GL_ARB_gpu_shader5 : enable\n#ifdef GL_ARB_texture_gather\n"
                             "#extension GL_ARB_texture_gather : require\n#endif\nvoid main() {}"], None)
    gl.swap()
    retrace("add", "cases.yaml", gl.save(Path("old.trace")), "--no-trim", "--backend", GLES)
    assert yaml.safe_load(Path("cases.yaml").read_text())["cases"][0]["requires"] == {
        "gl": "2.0", "gles": "2.0", "extensions": ["GL_ARB_clip_control", "GL_ARB_draw_instanced"]}


def test_a_run_of_nothing_but_skips_fails_and_writes_no_golden(project):
    project.add("square", picture=None, requires=ABSENT, expected_failure="a bug")
    assert "requires GL_NONE_such_thing" in project.run("--update-goldens", status=1).stdout
    assert project.statuses() == {f"square/{GLES}": "skip"} and not project.golden("square").exists()
    project.run_gtest(status=77)
    retrace("report", project.output, status=1)


def test_ctest_fails_a_run_of_nothing_but_skips_and_keeps_the_projects_own_customisation():
    project = Project("it's a folder/project")
    project.add("lacking", requires=ABSENT)
    project.add("plain")
    (project.folder / "sub").mkdir()
    (project.folder / "sub/CMakeLists.txt").write_text("retrace_discover_cases(MANIFEST ../cases.yaml)")
    build = Build(project, """add_subdirectory(sub)
        file(WRITE "${CMAKE_BINARY_DIR}/CTestCustom.cmake" [[set(CTEST_CUSTOM_POST_TEST "touch own-command")]])""")
    run("cmake", build.folder)
    assert "(Skipped)" in build.ctest("-j", 2).stdout and (build.folder / "own-command").exists()
    for folder in (build.folder, build.folder / "sub"):
        ended = run("ctest", "--test-dir", folder, "-R", "lacking", status=None)
        assert ended.returncode != 0 and ended.output.count("Every retrace test of this run was skipped") == 1
    build.ctest("-R", "plain")
    assert not list(build.folder.rglob("retrace-*.skipped"))


def test_a_skip_is_stale_once_the_case_requires_less(project):
    project.add("square", requires=ABSENT)
    project.run(status=1)
    project.add("square")
    assert "stale" in retrace("report", project.output, "--manifest", project.manifest, status=1).stdout


def test_what_the_first_context_lacks_another_kind_may_have(project):
    project.add("square", requires={"gl": 3, "gles": 3.0, "extensions": "GL_ARB_sync"})
    project.run()
    assert project.result("square")["ssim"] == 1


@pytest.mark.parametrize("version, status", [("3.0", "pass"), ("3.1", "skip")])
def test_a_layer_that_answers_every_request_with_desktop_gl_has_the_es_that_matches_it(project, version, status):
    project.add("square", requires={"gles": version})
    project.run("--library", FAULT_LAYER, env={"RETRACE_FAULT": "mobilegl"}, status=None)
    assert project.result("square")["status"] == status


def test_requirements_that_are_met_cost_no_further_context(project):
    project.add("square", requires={"gles": "3.0"})
    project.run("--library", FAULT_LAYER, env={"RETRACE_FAULT": "show:HOME"})
    assert (project.row_folder("square") / "log.txt").read_text().count("HOME") == 1


@pytest.mark.parametrize("options, fault, status", [
    (["--library", "/no/such/libGL.so"], "", "error"),
    (["--library", FAULT_LAYER], "crash_in:eglMakeCurrent", "crash"),
    (["--expect-renderer", "another"], "", "error")])
def test_a_driver_that_is_broken_or_the_wrong_one_is_never_skipped(project, options, fault, status):
    project.add("square", requires=ABSENT)
    project.run(*options, env={"RETRACE_FAULT": fault}, status=1)
    assert project.result("square")["status"] == status


def test_without_the_key_a_context_that_the_driver_lacks_is_an_error(project):
    gl = GlScript(64, 64, api="core")
    draw_square(gl, (255, 0, 0))
    project.add("modern", gl, env=SOFTPIPE["env"])
    project.run(status=1)
    assert project.result("modern")["status"] == "error"


@pytest.mark.parametrize("requires, cause", [
    ("4.4", "a map, such as"), ({"gl": 44}, "one of the versions"), ({"gles": 4.4}, "one of the versions"),
    ({"extensions": ["ARB_sync"]}, "not the name of an extension"), ({"extension": []}, "extensions")])
def test_a_mistyped_requirement_is_refused(project, requires, cause):
    project.add("square", requires=requires)
    assert cause in project.run(status=2).stderr
