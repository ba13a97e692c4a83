"""retrace as a subproject, from a local git URL."""
import json
import shutil
from pathlib import Path

from support.example import Example, run_apart
from support.programs import SOURCE, run

# The quickest build there is. A whole layer in one file also shows that no two files' private names collide.
QUICK = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0", "-DCMAKE_UNITY_BUILD=ON",
         "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"]


def copy_of_the_source():
    folder = Path("retrace").resolve()
    for name in ("cmake", "runner", "scripts", "tests"):
        shutil.copytree(SOURCE / name, folder / name)
    shutil.copy(SOURCE / "CMakeLists.txt", folder)
    run("chmod", "-R", "u+w", folder)
    return folder


def test_a_fetched_retrace_passes_fails_and_updates():
    repository = copy_of_the_source()
    for words in (["init", "--initial-branch=main"], ["add", "."], ["commit", "-m", "retrace"]):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *words, cwd=repository,
            env={"GIT_CONFIG_GLOBAL": "/dev/null"})
    example = Example()
    example.configure(f"-DRETRACE_GIT_URL={repository.as_uri()}", *QUICK)
    shutil.rmtree(repository)
    run_apart("cmake", "--build", example.build, "--parallel", 2, timeout=3000)

    program = example.build / "_deps/retrace-build/bin/retrace"
    example.check_pass_fail_and_update(program)
    assert "--manifest is required" in run(program.with_name("retrace_tests"), status=2).stderr
    run("cmake", "--install", example.build, "--prefix", "installed")
    assert not Path("installed").exists()
    shutil.rmtree(example.build)


def test_a_subproject_leaves_its_parent_alone():
    copy_of_the_source()
    Path("driver.cpp").touch()
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(Parent CXX)
        enable_testing()
        add_library(own_gtest INTERFACE)
        add_library(GTest::gtest ALIAS own_gtest)
        add_subdirectory(retrace EXCLUDE_FROM_ALL)
        add_executable(driver driver.cpp)
        if(WITH_CASES)
          retrace_discover_cases(MANIFEST cases.yaml)
        endif()
    """)
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    commands = {Path(unit["file"]).name: unit["command"]
                for unit in json.loads(Path("build/compile_commands.json").read_text())}
    assert [word for word in commands["driver.cpp"].split() if word.startswith("-")] == ["-o", "-c"]
    assert not any("-Werror" in command or name.endswith("_test.cpp") for name, command in commands.items())
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("build/CMakeCache.txt").read_text()
    assert "Total Tests: 0" in run("ctest", "--test-dir", "build", "-N").stdout
    assert not Path("build/CPackConfig.cmake").exists()
    assert "retrace" not in run("ninja", "-C", "build", "-t", "commands", "all").stdout

    run("cmake", "-DWITH_CASES=ON", "build")
    built = run("ninja", "-C", "build", "-t", "commands", "all").stdout
    assert all(f"-o retrace/bin/{name} " in built for name in ("retrace_tests", "retrace", "retrace-worker"))
