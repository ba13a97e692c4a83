"""The layers of one side are on one include path, so the compiler alone would let each include any other."""
import re

from support.programs import SOURCE


def stray_includes(runner):
    paths = re.search(r"set\(layers ([^)]*)", (runner / "CMakeLists.txt").read_text())[1].split()
    side_of = {path.split("/")[1]: path.split("/")[0] for path in paths}
    reach, strays = {}, []
    for layer, side in side_of.items():
        uses = re.search(r"\bUSES([a-z\s]*)", (runner / side / layer / "CMakeLists.txt").read_text())
        uses = uses[1].split() if uses else []
        strays += [f"{layer} uses {used}, which comes later" for used in uses if used not in reach]
        strays += [f"{layer} uses {used} of the other program" for used in uses
                   if side_of[used] not in (side, "common")]
        reach[layer] = {layer}.union(*(reach.get(used, ()) for used in uses))
        for file in sorted((runner / side / layer).rglob("*.[ch]pp*")):
            for folder in re.findall(r'^#include ["<]([^/">\n]+)/', file.read_text(), re.MULTILINE):
                if folder in (*side_of, "..") and folder not in reach[layer]:
                    strays.append(f"{file.relative_to(runner)} includes from {folder}")
    return strays


def test_a_layer_includes_only_from_the_layers_that_it_uses():
    assert stray_includes(SOURCE / "runner") == []


def test_a_stray_include_is_found(tmp_path):
    files = {"CMakeLists.txt": "set(layers common/low common/middle worker/high host/other)",
             "common/low/CMakeLists.txt": "retrace_layer(low USES middle)",
             "common/low/a.hpp": '#include "high/b.hpp"\n#include <fmt/format.h>\n#include "../high/c.hpp"',
             "common/middle/CMakeLists.txt": "retrace_layer(middle USES low LINKS high)",
             "common/middle/b.cpp": '#include "high/c.hpp"',
             "worker/high/CMakeLists.txt": "retrace_layer(high USES middle)",
             "worker/high/c.cpp": '#include "low/a.hpp"',
             "host/other/CMakeLists.txt": "retrace_layer(other USES high)"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert stray_includes(tmp_path) == [
        "low uses middle, which comes later", "common/low/a.hpp includes from high",
        "common/low/a.hpp includes from ..", "common/middle/b.cpp includes from high",
        "other uses high of the other program"]


def files_that_know_of_compat(runner):
    """Those of the core whose code, comments and messages aside, names MobileGL, piglit or the layer."""
    def code(file):
        return re.sub(r'//.*|(?<!#include )"(\\.|[^"\\\n])*"', "", file.read_text())

    return {str(file.relative_to(runner)) for file in runner.rglob("*.[ch]pp")
            if file.relative_to(runner).parts[1] not in ("compat", "cli")
            and re.search(r"mobilegl|piglit|compat/", code(file), re.IGNORECASE)}


def test_the_core_knows_nothing_of_mobilegl_and_piglit():
    # Every command finds its outside tools and its downloads' settings also where piglit's users have put them.
    assert files_that_know_of_compat(SOURCE / "runner") <= {
        "host/driver/formats/tool_settings.cpp", "host/driver/formats/tool_settings.hpp",
        "host/driver/formats/tool_runner.cpp", "host/driver/replay.hpp", "host/store/download.cpp"}


def test_knowledge_of_compat_is_found(tmp_path):
    files = {"host/suite/a.cpp": "piglit_rows();", "host/suite/b.hpp": '#include "compat/manifests.hpp"',
             "host/suite/c.cpp": 'fail("as in piglit");  // And MobileGL.', "host/compat/d.cpp": "piglit_rows();"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert files_that_know_of_compat(tmp_path) == {"host/suite/a.cpp", "host/suite/b.hpp"}
