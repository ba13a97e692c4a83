"""--help, --version and the manual page, for every command."""
import re
import shlex

import pytest

from support.help import all_help, options, section, subcommands
from support.programs import RETRACE_TESTS, SOURCE, retrace, run

VERSION = re.search(r"project\(Retrace VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]


def test_every_command_tells_the_version():
    assert {("run",), ("serve",), ("piglit", "compare", "yaml")} < set(all_help())
    for path in all_help():
        assert retrace(*path, "--version").stdout == f"retrace {VERSION}\n"
    assert run(RETRACE_TESTS, "--version").stdout == f"retrace_tests {VERSION}\n"


def test_every_command_has_examples_that_use_only_its_own_options():
    for path, text in all_help().items():
        assert section(text, "Examples"), f"{path} has no example"
        for example in section(text, "Examples"):
            words = shlex.split(re.split(r" (?:--|\||>) ", example)[0])
            called, known = (), set()
            for word in words[words.index("retrace") + 1:]:
                if word in subcommands(all_help()[called]):
                    called += (word,)
                    known.update(options(all_help()[called]))
                elif word.startswith("-"):
                    assert word.split("=")[0] in known, example
            assert called[:len(path)] == path, example
    assert section(run(RETRACE_TESTS, "--help").stdout, "Examples")


def test_a_value_that_may_be_left_out_is_shown_as_it_is_typed():
    assert "--update-goldens[=MODE]" in all_help()[("run",)]


@pytest.mark.parametrize("arguments, hint", [
    (["replya"], "'replya' is 'replay'"),
    (["piglit", "compre", "yaml"], "'compre' is 'compare'"),
    (["run", "cases.yaml", "--bakend", "DirectGLES"], "'--bakend' is '--backend'"),
    (["replay", "a.trace", "--ouptut=a.png"], "'--ouptut' is '--output'"),
])
def test_a_mistyped_word_gets_a_hint(arguments, hint):
    assert f"The nearest to {hint}" in retrace(*arguments, status=2).stderr


def test_the_manual_page_holds_every_command_option_and_example():
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", input=retrace("manual").stdout)
    assert page.stderr == "" and "no sandbox" in page.stdout
    sections = re.split(r"^   (?=retrace )", page.stdout, flags=re.MULTILINE)[1:]
    commands = {path: text for path, text in all_help().items() if path}
    assert len(sections) == len(commands)
    for (path, text), shown in zip(commands.items(), sections):
        assert shown.split()[1:len(path) + 1] == list(path)
        assert set(options(text)) - {"-h", "--help", "--version"} <= set(re.split(r"[\s,\[]", shown))
        assert subcommands(text) or all(example in shown for example in section(text, "Examples"))
