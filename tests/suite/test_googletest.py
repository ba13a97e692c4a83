"""retrace_tests as a GoogleTest program."""
import re
from xml.etree import ElementTree

import pytest

from support.programs import RETRACE_TESTS, run
from support.project import BLUE, Project


def listed(done):
    return re.findall(r"^  MatchesGolden/(\S+)", done.stdout, re.MULTILINE)


def test_a_failure_is_that_tests_alone_and_is_described(tmp_path):
    project = Project(tmp_path)
    project.add("wrong", picture=BLUE)
    project.add("sound")
    output = project.run_gtest("--gtest_output=xml:tests.xml", status=1).stdout
    assert project.statuses() == {"wrong/DirectGLES": "fail", "sound/DirectGLES": "pass"}
    assert project.result("wrong")["commands"]["repeat"] in output and "threshold 0.99" in output
    tests = ElementTree.parse("tests.xml").findall(".//testcase")
    assert [(test.get("name"), test.find("failure") is not None) for test in tests] == [
        ("MatchesGolden/wrong_DirectGLES", True), ("MatchesGolden/sound_DirectGLES", False)]


def test_names_are_plain_and_those_that_would_collide_get_a_stable_suffix(tmp_path):
    project = Project(tmp_path)
    for name in "a-b", "a.b", "minecraft-1.21.4", "DISABLED_menu":
        project.add(name)
    names = listed(project.run_gtest("--gtest_list_tests"))
    assert len(set(names)) == 4 and all(re.fullmatch(r"\w+", name, re.ASCII) for name in names)
    assert names[2] == "minecraft_1_21_4_DirectGLES"

    project.cases = dict(reversed(project.cases.items()))
    project.save()
    assert listed(project.run_gtest("--gtest_list_tests")) == names[::-1]
    project.run_gtest("--gtest_filter=*menu*")
    assert project.statuses() == {"DISABLED_menu/DirectGLES": "pass"}


def test_googletests_sharding_variables_work(tmp_path):
    project = Project(tmp_path)
    for name in "abc":
        project.add(name)
    project.run_gtest(env={"GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": 1})
    assert list(project.statuses()) == ["b/DirectGLES"]
    project.run_gtest(env={"GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": 0})
    assert len(project.statuses()) == 3


@pytest.mark.parametrize("arguments, env, cause", [
    (["--gtest_filter=*nothing*"], {}, "the filter '*nothing*' selects none"),
    ([], {"GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": 1}, "in this shard"),
    (["--gtest_filtre=*"], {}, "--gtest_filtre=* is not an option"),
    (["--updte-goldens"], {}, "--updte-goldens"),
    (["--manifest", "absent.yaml"], {}, "absent.yaml"),
])
def test_running_nothing_is_a_failure(tmp_path, arguments, env, cause):
    project = Project(tmp_path)
    project.add("square")
    assert cause in project.run_gtest(*arguments, env=env, status=2).output


def test_the_default_manifest_is_the_projects_own():
    assert len(listed(run(RETRACE_TESTS, "--gtest_list_tests"))) >= 20
