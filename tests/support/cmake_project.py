"""A CMake project around a Project, which calls retrace_discover_cases()."""
import json

from support.programs import RETRACE_TESTS, SOURCE, run


def write_cmake_lists(folder, calls):
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(User NONE)
        enable_testing()
        add_executable(Retrace::tests IMPORTED)
        set_target_properties(Retrace::tests PROPERTIES IMPORTED_LOCATION [[{RETRACE_TESTS}]])
        include([[{SOURCE}/cmake/RetraceDiscoverCases.cmake]])
        {calls}
    """)


class Build:
    def __init__(self, project, calls="retrace_discover_cases(MANIFEST cases.yaml)", *options, status=0):
        write_cmake_lists(project.folder, calls)
        self.folder = project.folder.parent / "build"
        self.configured = run("cmake", "-S", project.folder, "-B", self.folder, "-G", "Ninja", *options, status=status)
        project.output = self.folder / "retrace-results"

    def ctest(self, *arguments, **options):
        return run("ctest", "--test-dir", self.folder, "--output-on-failure", *arguments, **options)

    def tests(self, *arguments, **options):
        """Each test's properties and COMMAND, by name."""
        tests = json.loads(self.ctest("--show-only=json-v1", *arguments, **options).stdout)["tests"]
        return {test["name"]: {"COMMAND": test["command"], **{one["name"]: one["value"] for one in test["properties"]}}
                for test in tests}
