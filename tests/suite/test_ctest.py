"""retrace_discover_cases(), in a project of its own."""
import json

import pytest

from support.cmake_project import Build
from support.fault_layer import FAULT_LAYER
from support.programs import retrace
from support.project import BLUE, GLES, VULKAN, Project, pixels, square_picture


def write_hints(project, seconds):
    (project.folder / "trace_duration_hints.json").write_text(json.dumps({"linux": {"seconds": seconds}}))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "source")


def test_names_labels_costs_limits_and_locks(project):
    project.add("minecraft-1.21.4", ci_backends=[GLES, VULKAN], verify=True, split=True, labels=["voxels", "slow"],
                timeout_seconds=1000)
    project.add("local", ci=False)
    tests = Build(project, "retrace_discover_cases(MANIFEST cases.yaml LABELS nightly gpu RETRIES 2)").tests()
    assert sorted(tests) == sorted(["retrace.local.DirectGLES"] + [
        f"retrace.minecraft-1.21.4.{backend}{lane}"
        for backend in (GLES, VULKAN) for lane in ("", ".verify", ".inproc", ".spawn")])
    assert set(tests["retrace.local.DirectGLES"]["LABELS"]) == {"retrace", GLES, "monolith", "nightly", "gpu"}
    spawn = tests["retrace.minecraft-1.21.4.DirectVulkan.spawn"]
    assert set(spawn["LABELS"]) == {"retrace", VULKAN, "spawn", "split", "in-ci", "voxels", "slow", "nightly", "gpu"}
    assert spawn["TIMEOUT"] > 1000 * 2 * 3 and spawn["COST"] > 0 and "--retries" in spawn["COMMAND"]
    assert spawn["RESOURCE_LOCK"] == tests["retrace.minecraft-1.21.4.DirectGLES.spawn"]["RESOURCE_LOCK"]
    assert [name for name in tests if "RESOURCE_LOCK" in tests[name] and not name.endswith(".spawn")] == []


def test_an_edited_manifest_needs_no_reconfigure(project):
    project.add("sound")
    build = Build(project)
    # With these, GoogleTest would run nothing.
    build.ctest("-L", "retrace", env={"GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": 1, "GTEST_FILTER": "nothing"})
    assert project.statuses() == {"sound/DirectGLES": "pass"}
    project.add("wrong", picture=BLUE)
    assert "does not match the golden wrong.png" in build.ctest("-L", "retrace", status=8).output


@pytest.mark.parametrize("text, cause", [("version: 1\ncases:\n  - nmae: a\n", "cases.yaml:3"), ("", "cases.yaml"),
                                         ("version: 1\ncases: []\n", "no cases"), (None, "cases.yaml")])
def test_a_broken_manifest_fails_under_any_selection(project, text, cause):
    build = Build(project, "add_test(NAME other COMMAND true)\nretrace_discover_cases(MANIFEST cases.yaml)")
    if text is not None:
        project.manifest.write_text(text)
    for selection in [], ["-L", "retrace"], ["-R", "other"], ["-L", "nothing"], ["-N"]:
        done = build.ctest(*selection, status=None)
        assert done.returncode != 0 and cause in done.output, selection


def test_shard_labels_agree_with_the_command_line(project):
    for name in "abcde":
        project.add(name, trace_file="absent.trace")
    write_hints(project, {"a": {GLES: {"monolith": 2}}, "b": {GLES: {"monolith": 3}}, "c": {GLES: {"monolith": 500}}})
    build = Build(project, "retrace_discover_cases(MANIFEST cases.yaml)", "-DRETRACE_SHARDS=2")
    assert build.tests()["retrace.c.DirectGLES"]["COST"] == 500
    for shard in 1, 2:
        project.output = project.folder / f"shard-{shard}"
        project.run("--shard", f"{shard}/2", status=1)
        assert sorted(build.tests("-L", f"shard-{shard}-of-2")) == sorted(
            "retrace." + row.replace("/", ".") for row in project.statuses())
    build = Build(project, "retrace_discover_cases(MANIFEST cases.yaml)", "-DRETRACE_SHARDS=6")
    assert "shards" in build.ctest(status=8).output


def test_an_update_does_not_depend_on_the_order_or_on_j(project):
    project.settings["backends"] = {"copy": {"extends": GLES}}
    project.add("square", picture=None, ci_backends=[GLES, "copy"], verify=True)
    # These costs would start the owner of the golden last.
    write_hints(project, {"square": {GLES: {"monolith": 1, "verify": 500}, "copy": {"monolith": 500}}})
    build = Build(project)
    build.ctest("-j", 4, "-R", "square", env={"RETRACE_UPDATE_GOLDENS": 1})
    assert set(project.statuses().values()) == {"pass"} and len(project.statuses()) == 4
    assert pixels(project.golden("square")) == pixels(square_picture())
    assert not any("DEPENDS" in test for test in build.tests().values())


def test_users_text_stays_text(tmp_path):
    project = Project(tmp_path / "source")
    name, label = 'a "b" ${c} $<d> ]=] \\e (f) #g;h', 'x "y" ${z} [ \\'
    project.add(name, trace_file="square.trace", golden="square.png", picture=None, labels=[label, "last"], verify=True)
    project.add("square", picture=None, golden="plain.png")
    odd = ']=] "odd" ${name} $<0:x>;.yaml'
    project.manifest.rename(project.folder / odd)
    build = Build(project, f"retrace_discover_cases(MANIFEST [==[{odd}]==] OUTPUT [==[out {odd}]==])")
    tests = build.tests(env={"RETRACE_UPDATE_GOLDENS": 1})
    assert {label, "last"} <= set(tests[f"retrace.{name}.DirectGLES"]["LABELS"])
    assert tests[f"retrace.{name}.DirectGLES.verify"]["DEPENDS"] == [f"retrace.{name}.DirectGLES"]
    build.ctest("-L", "last", env={"RETRACE_UPDATE_GOLDENS": 1})
    assert len(list((build.folder / f"out {odd}").rglob("result.json"))) == 2


def test_several_calls_share_neither_names_nor_folders(project):
    project.add("square", env={"RETRACE_FAULT": "drop:1"})
    other = Project(project.folder / "more")
    other.add("another")
    (other.folder / "CMakeLists.txt").write_text("retrace_discover_cases(MANIFEST cases.yaml)")
    build = Build(project, f"""
        add_library(layer SHARED IMPORTED)
        set_target_properties(layer PROPERTIES IMPORTED_LOCATION [[{FAULT_LAYER}]])
        retrace_discover_cases(MANIFEST cases.yaml)
        retrace_discover_cases(MANIFEST cases.yaml LIBRARY $<TARGET_FILE:layer>)
        retrace_discover_cases(MANIFEST cases.yaml TEST_SUFFIX .named)
        add_subdirectory(more)""")
    assert sorted(build.tests()) == ["retrace.another.DirectGLES", "retrace.square.DirectGLES",
                                     "retrace.square.DirectGLES.2", "retrace.square.DirectGLES.named"]
    build.ctest("-j", 2, status=8)
    assert project.statuses() == {"square/DirectGLES": "pass", "another/DirectGLES": "pass"}
    project.output = build.folder / "retrace-results.2"
    assert project.statuses() == {"square/DirectGLES": "fail"}


def test_driver_and_piglit_arguments_reach_the_tests(project):
    project.add("square")
    (project.folder / "traces.yml").write_text(f"traces:\n  a b.trace:\n    gl-test: {{checksum: {'a' * 32}}}\n")
    tests = Build(project, """retrace_discover_cases(MANIFEST cases.yaml DEVICE 0 MESA tree)
                              retrace_discover_cases(MANIFEST traces.yml DEVICE_NAME gl-test DB_PATH db)""",
                  f"-DRETRACE_MOBILEGL_LIBRARY={FAULT_LAYER}").tests()
    assert f"--mobilegl-library {FAULT_LAYER} --mesa {project.folder}/tree --device 0" in " ".join(
        tests["retrace.square.DirectGLES"]["COMMAND"])
    assert f"--device-name gl-test --db-path {project.folder}/db" in " ".join(
        tests["retrace.a_b.trace.DirectGLES"]["COMMAND"])


def test_expect_renderer_as_an_argument_and_as_a_default(project):
    project.add("square")
    build = Build(project, """retrace_discover_cases(MANIFEST cases.yaml TEST_SUFFIX .default)
                              retrace_discover_cases(MANIFEST cases.yaml EXPECT_RENDERER Mesa TEST_SUFFIX .own)""",
                  "-DRETRACE_EXPECT_RENDERER=Adreno (TM)")
    build.ctest("-R", "own", "--no-tests=error")
    assert "'Adreno (TM)'" in build.ctest("-R", "default", status=8).output


@pytest.mark.parametrize("arguments", ["LIBRARY", "LIBRARY libEGL.so", "MOBILEGL_LIBRARY", "MESA", "DEVICE",
                                       "EXPECT_RENDERER"])
def test_an_unset_variable_is_no_driver(project, arguments):
    build = Build(project, f'retrace_discover_cases(MANIFEST cases.yaml {arguments} "${{UNSET}}" RETRIES 1)', status=1)
    assert f"the value of {arguments.split()[0]} is empty" in build.configured.output


def test_other_empty_values_are_defaults_but_an_empty_expression_is_no_library(project):
    project.add("square")
    build = Build(project, 'retrace_discover_cases(MANIFEST cases.yaml OUTPUT "" SHARDS "" LABELS "" DB_PATH "")')
    build.ctest()
    assert project.statuses() == {"square/DirectGLES": "pass"} and "Warning" not in build.configured.output
    build = Build(project, "retrace_discover_cases(MANIFEST cases.yaml LIBRARY $<0:libGL.so>)")
    assert "--library: the value is empty" in build.ctest(status=8).output


def test_a_build_with_several_configurations(project):
    project.add("square")
    build = Build(project, "retrace_discover_cases(MANIFEST cases.yaml)", "-G", "Ninja Multi-Config")
    assert list(build.tests("-C", "Release")) == ["retrace.square.DirectGLES"]
    assert "ctest -C" in build.ctest(status=8).output


@pytest.mark.parametrize("arguments, cause", [("", "MANIFEST is required"), ("MANIFEST a.yaml SHRADS 2", "SHRADS"),
                                              ("MANIFEST a.yaml OUTPUT", "no value for OUTPUT")])
def test_wrong_arguments_stop_cmake(project, arguments, cause):
    assert cause in Build(project, f"retrace_discover_cases({arguments})", status=1).configured.output


def test_a_label_may_not_hold_a_built_in_one(project):
    project.add("square")
    build = Build(project, "retrace_discover_cases(MANIFEST cases.yaml LABELS no-verify)")
    assert "holds 'verify'" in build.ctest(status=8).output


def test_a_report_misses_neither_a_shard_nor_a_row_that_ctest_killed(project):
    project.add("a")
    project.add("b")
    build = Build(project, "retrace_discover_cases(MANIFEST cases.yaml SHARDS 2)")
    build.ctest("-L", "shard-1-of-2")
    assert "shard-2-of-2" in retrace("report", project.output, status=1).output
    build.ctest("-L", "shard-2-of-2")
    retrace("report", project.output)
    (project.row_folder("b") / "result.json").unlink()
    assert "ended early" in retrace("report", project.output, status=1).output
