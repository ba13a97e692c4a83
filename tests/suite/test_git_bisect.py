"""`retrace run --git-bisect`."""
import re
from pathlib import Path

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import RETRACE, retrace, run
from support.project import BLUE, Project

LAYER = """#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void* look_up(const char* name) {
  void* egl = dlopen("libEGL.so.1", RTLD_NOW);
  void* (*get)(const char*) = dlsym(egl, "eglGetProcAddress");
  return dlsym(egl, name) ? dlsym(egl, name) : get(name);
}

void glDrawArrays(unsigned mode, int first, int count) {
  void (*draw)(unsigned, int, int) = look_up("glDrawArrays");
  draw(mode, first, count);
}

void* eglGetProcAddress(const char* name) { return strcmp(name, "glDrawArrays") ? look_up(name) : glDrawArrays; }
"""
DOES_NOT_LOAD = "extern int not_written_yet; int* counter = &not_written_yet;\n"
CRASHES_IN_LOADING = "__attribute__((constructor)) static void start(void) { abort(); }\n"
DOES_NOT_BUILD = "this is no C\n"


def git(*words):
    return run("git", "-C", "layer", "-c", "user.name=A", "-c", "user.email=a@example.org", *words, status=None).stdout


def test_git_blames_the_commit_that_broke_the_picture_and_none_that_gave_no_verdict(tmp_path):
    project = Project(tmp_path / "suite")
    project.add("square")
    wrong = LAYER.replace("first, count)", "first, count - 1)")
    history = [LAYER, LAYER, LAYER + DOES_NOT_BUILD, LAYER + DOES_NOT_LOAD, LAYER + CRASHES_IN_LOADING, LAYER, wrong,
               wrong]
    Path("layer").mkdir()
    git("init")
    for number, source in enumerate(history):
        Path("layer/layer.c").write_text(f"{source}// {number}\n")
        git("add", "layer.c")
        git("commit", "-m", f"Change {number}")

    def blamed(*flags):
        git("bisect", "reset")
        git("bisect", "start", "HEAD", f"HEAD~{len(history) - 1}")
        script = 'rm -f layer.so; cc -shared -fPIC layer.c -o layer.so -Wl,--no-as-needed -lEGL; exec "$@"'
        git("bisect", "run", "sh", "-c", script, "sh", RETRACE, "run", project.manifest, "--output", project.output,
            "--library", "./layer.so", *flags)
        return re.search(r"# first bad commit: .* Change (\d)", git("bisect", "log"))[1]

    assert blamed() == "2"
    assert blamed("--git-bisect") == "6" and "git bisect skip" in git("bisect", "log")


@pytest.mark.parametrize("fault, status", [("renumber", 0), ("drop:1", 1), ("crash:1", 1),
                                           ("crash_in:eglInitialize", 125), ("renderer:zink", 125)])
def test_only_a_driver_that_had_started_gets_a_verdict(tmp_path, fault, status):
    project = Project(tmp_path)
    project.add("square", env={"RETRACE_FAULT": fault})
    project.run("--git-bisect", "--library", FAULT_LAYER, "--expect-renderer", "pipe", status=status)


def test_one_wrong_picture_is_a_verdict_and_one_row_that_passes_is_none(tmp_path):
    project = Project(tmp_path)
    project.add("sound")
    project.add("no golden", picture=None)
    assert "There is no verdict" in project.run("--git-bisect", status=125).stdout
    project.add("wrong", picture=BLUE)
    project.run("--git-bisect", status=1)


def test_a_commit_has_no_verdict_only_if_all_its_rows_are_skipped(tmp_path):
    project = Project(tmp_path)
    project.add("lacking", requires={"extensions": ["GL_NONE_such_thing"]})
    project.run("--git-bisect", status=125)
    project.add("sound")
    project.run("--git-bisect")


@pytest.mark.parametrize("words", [["gone.yaml"], ["cases.yaml", "--no-such-option"], ["cases.yaml", "--mesa", ""],
                                   ["cases.yaml", "--case", "other"], ["cases.yaml", "--update-goldens"]])
def test_what_cannot_be_used_blames_no_commit(words):
    Project(".").add("square")
    assert retrace("run", *words, "--git-bisect", status=125).stderr
