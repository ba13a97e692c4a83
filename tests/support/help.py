"""retrace's commands and options, as its --help shows them."""
import functools
import re

from support.programs import retrace


def section(text, title):
    found = re.search(rf"^{title}:\n((?:  .*\n)+)", text, re.MULTILINE)
    return [line[2:] for line in found[1].splitlines() if line[2] != " "] if found else []


def subcommands(text):
    return [line.split()[0] for line in section(text, "Subcommands")]


def options(text):
    return [name for line in section(text, "Options") for name in re.split(r"[ \[]", line)[0].split(",")]


@functools.cache
def all_help(*path):
    """The help of this command and of all below it, by their words after "retrace"."""
    texts = {path: retrace(*path, "--help").stdout}
    for name in subcommands(texts[path]):
        texts.update(all_help(*path, name))
    return texts
