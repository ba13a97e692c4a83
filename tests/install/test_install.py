"""cmake --install, then moved elsewhere."""
import shutil
from pathlib import Path

import pytest

from support.example import Example, run_apart
from support.programs import BUILD, SOURCE, retrace, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--strip", "--prefix", folder / "first")
    yield (folder / "first").rename(folder / "moved caf\u00e9")
    shutil.rmtree(folder)


def test_the_installed_example_passes_fails_and_is_updated(prefix):
    example = Example(prefix / "share/doc/retrace/examples/project")
    example.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
    example.check_pass_fail_and_update(prefix / "bin/retrace")


def test_what_is_installed(prefix):
    files = {str(file.relative_to(prefix)) for file in prefix.rglob("*") if file.is_file()}
    assert {file for file in files if not file.startswith(("share/doc/retrace/", "share/cmake/Retrace/"))} == {
        "bin/retrace", "bin/retrace_tests", "libexec/retrace/retrace-worker",
        "share/retrace/manifest.schema.json", "share/man/man1/retrace.1", "share/bash-completion/completions/retrace",
        "share/zsh/site-functions/_retrace", "share/fish/vendor_completions.d/retrace.fish"}
    assert (prefix / "share/man/man1/retrace.1").read_text() == retrace("manual").stdout
    assert (prefix / "share/zsh/site-functions/_retrace").read_text() == retrace("completion", "zsh").stdout


def test_no_installed_file_knows_where_it_came_from(prefix):
    ours = [SOURCE / "runner", SOURCE / "tests", SOURCE / "cmake", SOURCE / "fixtures", BUILD / "bin"]
    for file in filter(Path.is_file, prefix.rglob("*")):
        content = file.read_bytes()
        for folder in (*ours, prefix.with_name("first")):
            # A build that keeps its assertions has their files' names.
            if not (folder.name == "runner" and b"__assert_fail" in content):
                assert bytes(folder) not in content, f"{file} names {folder}"


def test_the_installed_test_program_has_no_manifest_of_its_own(prefix):
    assert "--manifest is required" in run_apart(prefix / "bin/retrace_tests", status=2).stderr


def test_find_package_gives_the_program_and_refuses_another_major_version(prefix):
    def configure(version, status):
        Path("CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(User NONE)
            find_package(Retrace {version} REQUIRED NO_DEFAULT_PATH PATHS [[{prefix}]])
            add_custom_target(version ALL Retrace::retrace --version)
        """)
        return run_apart("cmake", "-S", ".", "-B", "build", "-G", "Ninja", status=status)

    assert 'requested version "99"' in " ".join(configure("99", 1).stderr.split())
    configure("1", 0)
    assert retrace("--version").stdout in run_apart("cmake", "--build", "build").stdout
