"""The manual's links lead somewhere, and it agrees with --help about commands and options."""
import re

import pytest

from support.help import all_help, options
from support.programs import SOURCE

DOCS = sorted(SOURCE.glob("docs/*.md"))
PAGES = [*DOCS, *(SOURCE / name for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "fixtures/README.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(SOURCE)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """Each file in the repository that the page links to, with the anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


@each_page
def test_links_and_anchors_resolve(page):
    assert [(file, anchor) for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))] == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(DOCS) <= {file for file, _ in links(SOURCE / "README.md")}
    assert set(SOURCE.glob("docs/*.png")) <= {file for page in PAGES for file, _ in links(page)}


@each_page
def test_examples_use_options_that_their_command_has(page):
    examples = re.findall(r"(?:^ *(?:\w+=\S+ )?|`)retrace (\w+) ([^`#\n]*--[^`#\n]*)", page.read_text(), re.M)
    for command, rest in examples:
        known = {option for path, text in all_help().items() if path[:1] == (command,) for option in options(text)}
        assert set(re.findall(r"(?<= )--[\w-]+", " " + rest.split(" -- ")[0])) <= known, f"retrace {command} {rest}"


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text() for page in DOCS)
    named = set(re.findall(r"--[\w-]+", manual))
    for path, text in all_help().items():
        assert f"retrace {''.join(path[:1])}" in manual
        if path[:1] != ("piglit",):  # Its options are replayer.py's.
            unprefixed = {re.sub(r"^--(good|bad|base|new)-", "--", option) for option in options(text)}
            assert {option for option in unprefixed if option.startswith("--")} <= named, path
