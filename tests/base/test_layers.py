"""All of runner/ is on one include path, so the compiler alone would let a layer include any other."""
import re

from support.programs import SOURCE


def stray_includes(runner):
    reach, strays = {}, []
    for layer in re.search(r"set\(layers ([^)]*)", (runner / "CMakeLists.txt").read_text())[1].split():
        uses = re.search(r"\bUSES([a-z\s]*)", (runner / layer / "CMakeLists.txt").read_text())
        uses = uses[1].split() if uses else []
        strays += [f"{layer} uses {used}, which comes later" for used in uses if used not in reach]
        reach[layer] = {layer}.union(*(reach.get(used, ()) for used in uses))
        for file in sorted((runner / layer).rglob("*.[ch]pp*")):
            for folder in re.findall(r'^#include ["<]([^/">\n]+)/', file.read_text(), re.MULTILINE):
                if (runner / folder).is_dir() and folder not in reach[layer]:
                    strays.append(f"{file.relative_to(runner)} includes from {folder}")
    return strays


def test_a_layer_includes_only_from_the_layers_that_it_uses():
    assert stray_includes(SOURCE / "runner") == []


def test_a_stray_include_is_found(tmp_path):
    files = {"CMakeLists.txt": "set(layers low middle high)",
             "low/CMakeLists.txt": "retrace_layer(low USES high)",
             "low/a.hpp": '#include "middle/b.hpp"\n#include <fmt/format.h>\n#include "../high/c.hpp"',
             "middle/CMakeLists.txt": "retrace_layer(middle USES low LINKS high)",
             "middle/b.cpp": '#include "high/c.hpp"',
             "high/CMakeLists.txt": "retrace_layer(high USES middle)",
             "high/c.cpp": '#include "low/a.hpp"'}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert stray_includes(tmp_path) == ["low uses high, which comes later", "low/a.hpp includes from middle",
                                        "low/a.hpp includes from ..", "middle/b.cpp includes from high"]
