"""What the docs point to exists: pages, headings, commands, flags, files and Python names."""

import pkgutil
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.core.management import get_commands, load_command_class
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
OTHER_PROGRAMS_FLAGS = {"--constraint", "--data_path", "--image_folder"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    headings = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def code_in(page):
    """Each code span, and each line of a block."""
    code = [token.content for token in tokens(page) if token.type in ("code_inline", "fence")]
    return [line.partition(" # ")[0].strip() for text in code for line in text.splitlines()]


@cache
def parser_of(command):
    return load_command_class(get_commands()[command], command).create_parser("curatorium", command)


def flags_of(command):
    return {flag for action in parser_of(command)._actions for flag in action.option_strings}


def our_commands():
    return {name for name, app in get_commands().items() if app.startswith("curatorium")}


def unknown_in(code):
    """The commands, actions and flags in a piece of code that do not exist."""
    flags = set(FLAG.findall(code))
    if bench := re.search(r"python -m (bench[\w.]+)", code):
        spec = find_spec(bench[1])
        if spec and spec.submodule_search_locations:
            spec = find_spec(f"{bench[1]}.__main__")
        return flags - set(FLAG.findall(Path(spec.origin).read_text())) if spec else {bench[1]}
    if code.startswith("--"):
        benches = " ".join(path.read_text() for path in ROOT.glob("bench/**/*.py"))
        return flags.difference(*map(flags_of, our_commands()), FLAG.findall(benches), OTHER_PROGRAMS_FLAGS)
    called = re.search(r"(?:^| )(?:curatorium|\./run) ([a-z].*)", code)
    command, word, *_ = [*(called[1] if called else code).split(), "", ""]
    if command not in (get_commands() if called else our_commands()):
        return {command} if called else set()
    unknown = flags - flags_of(command)
    first = next((action for action in parser_of(command)._actions if not action.option_strings), None)
    if first and first.choices and word[:1].islower() and word not in first.choices:
        unknown.add(word)
    return unknown


@each_page
def test_links_and_anchors_resolve(page):
    broken = []
    for address in filter(None, (token.attrGet("href") or token.attrGet("src") for token in tokens(page))):
        link = urlsplit(address)
        target = page.parent / link.path if link.path else page
        if not link.scheme and (
            not target.exists() or (link.fragment and link.fragment not in anchors(target))
        ):
            broken.append(address)
    assert broken == []


@each_page
def test_commands_and_flags_exist(page):
    assert {code: unknown for code in code_in(page) if (unknown := unknown_in(code))} == {}


@pytest.mark.parametrize(
    ("code", "unknown"),
    [
        ("./run exprot --out x", "exprot"),
        ("propose --collection C --out x", "--out"),
        ("user ad NAME", "ad"),
        ("--dry-walk", "--dry-walk"),
        ("python -m bench.dats", "bench.dats"),
    ],
)
def test_a_mistake_would_be_noticed(code, unknown):
    assert unknown_in(code) == {unknown}


def test_every_command_is_documented():
    shown = {
        code.removeprefix("curatorium ").split(" ")[0] for page in PAGES for code in code_in(page) if code
    }
    assert our_commands() - shown == set()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem != "CHANGELOG"], ids=lambda page: page.name
)
def test_files_and_python_names_exist(page):
    """But for the changelog's, which also names what has gone."""
    for code in code_in(page):
        if re.fullmatch(r"(apps|workers|tests|bench|static)/[\w./-]*", code):
            assert (ROOT / code).exists(), code
        elif imported := re.fullmatch(r"from (curatorium(?!_client)[\w.]*) import (.+)", code):
            for name in imported[2].split(", "):
                pkgutil.resolve_name(f"{imported[1]}:{name}")
        elif dotted := re.match(r"curatorium(_workers)?\.(?!sqlite3)[\w.]+", code):
            pkgutil.resolve_name(dotted[0])
