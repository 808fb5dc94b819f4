"""The manual's examples do what it says. docs/contributing.md has the conventions."""

import difflib
import doctest
import io
import os
import re
import runpy
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

import activecc
from activecc import experiments, measures
from activecc.ui.cli import app, main

ROOT = Path(__file__).parent.parent
REFERENCE = runpy.run_path(str(ROOT / "docs/tools/reference.py"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

BLOCK = re.compile(
    r"^(?:<!-- (?P<note>[^\n]*) -->\n)?```(?P<language>\w+)\n(?P<body>.*?)^```\n"
    r"(?:(?=\n```text\n(?P<printed>.*?)^```))?",
    re.MULTILINE | re.DOTALL,
)
PROMPT = re.compile(r"^\$ (?P<line>.*)\n(?P<printed>(?:(?!\$ ).*\n)*)", re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def pages_with(pattern):
    texts = {page: page.read_text("utf-8") for page in PAGES}
    return [p for p, t in texts.items() if re.search(pattern, t) and REFERENCE["NOTICE"] not in t]


def run_python(code, namespace):
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, namespace)
    return printed.getvalue()


def run_command(line):
    """What a terminal would show. `cat` and `head` are done here, as not every system has them."""
    match shlex.split(line):
        case ["cat", name]:
            return Path(name).read_text("utf-8-sig")
        case ["head", "-n", count, name]:
            return "".join(Path(name).read_text("utf-8-sig").splitlines(True)[: int(count)])
        case ["activecc", *arguments]:
            printed = io.StringIO()
            out, err = redirect_stdout(printed), redirect_stderr(printed)
            with out, err, pytest.raises(SystemExit) as stopped:
                main(arguments)
            assert not stopped.value.code, printed.getvalue()
            return printed.getvalue()
    raise AssertionError(f"The tests cannot run {line!r}.")


def outputs(text):
    """Work through a page. Yield where it shows each output, and what that output really is."""
    namespace = {}
    for block in BLOCK.finditer(text):
        note = block["note"] or ""
        if note.startswith("file: "):
            Path(note.removeprefix("file: ")).write_text(block["body"], "utf-8")
        elif note.startswith("not run: "):
            continue
        elif block["language"] == "console":
            for prompt in PROMPT.finditer(text, *block.span("body")):
                yield prompt.span("printed"), run_command(prompt["line"])
        elif block["language"] == "python":
            printed = run_python(block["body"], namespace)
            if block["printed"] is None:
                assert not printed, f"No text block shows what this prints:\n{block['body']}"
            else:
                yield block.span("printed"), printed


def is_shown(shown, real):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    # A rule is as long as the terminal is wide.
    shown, real = (re.sub("─+", "─", text) for text in (shown, real))
    return doctest.OutputChecker().check_output(shown, real, flags)


def shortened_like(shown, real):
    """The real output, less a start or an end that the page leaves out with a line of dots."""
    old, new = shown.splitlines(), [line.rstrip() for line in real.rstrip().splitlines()]

    def place_of(line):
        return new.index(difflib.get_close_matches(line, new, n=1, cutoff=0)[0])

    if old[1:] and old[0] == "...":
        new = ["...", *new[place_of(old[1]) :]]
    if old[1:] and old[-1] == "...":
        new = [*new[: place_of(old[-2]) + 1], "..."]
    return "\n".join(new) + "\n"


@pytest.mark.parametrize("page", pages_with(r"(?<!-->)\n```(python|console)\n"), ids=name_of)
def test_a_page_shows_what_its_examples_print(page, tmp_path, monkeypatch, text_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("activecc.ui.cli.console.stdout._height", 40)
    monkeypatch.setattr("activecc.ui.cli.console._SECONDS_BETWEEN_LINES", float("inf"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    # A reader sits at a terminal, and so gets another kind of question than a pipe may.
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("activecc.ui.cli.label.sys", terminal)
    text = updated = page.read_text("utf-8")
    for (start, end), real in reversed(list(outputs(text))):
        if not is_shown(text[start:end], real):
            updated = updated[:start] + shortened_like(text[start:end], real) + updated[end:]
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(updated, "utf-8")
    assert page.read_text("utf-8") == updated, "See 'Examples are tests' in docs/contributing.md."


@pytest.mark.parametrize("page", pages_with(r"```sh\n[^`]*activecc "), ids=name_of)
def test_the_commands_of_a_page_exist_with_their_options(page):
    blocks = BLOCK.finditer(page.read_text("utf-8"))
    script = "".join(block["body"] for block in blocks if block["language"] == "sh")
    lines = re.findall(r"(?:^|[|&] )activecc (.*)", script.replace("\\\n", ""), re.MULTILINE)
    assert lines
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(line, words)  # parses and converts, and raises on a mistake


def test_the_reference_is_current():
    for path, text in REFERENCE["pages"]().items():
        assert path.read_text("utf-8") == text, "Run `python docs/tools/reference.py`."


def test_the_reference_has_every_public_name():
    listed = {name for *_, names in REFERENCE["PYTHON"].values() for name in names.split()}
    public = set(activecc.__all__)
    for module in (experiments, measures):
        layer = module.__name__.removeprefix("activecc.")
        public |= {f"{layer}.{name}" for name in set(module.__all__) - set(activecc.__all__)}
    assert public - listed == set()


def test_the_links_of_the_readme_lead_somewhere():
    """MkDocs checks those of the other pages."""
    links = re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", PAGES[0].read_text("utf-8"))
    for target, anchor in links:
        assert (ROOT / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (ROOT / target).read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
    unlisted = {page for page in PAGES[1:] if page.parent.name != "python"}
    assert unlisted - {ROOT / target for target, _ in links} == set()


def test_the_changelog_starts_with_this_version():
    changelog = (ROOT / "docs/changelog.md").read_text("utf-8")
    assert re.search(r"^## (\S+)", changelog, re.MULTILINE)[1] == activecc.__version__


def test_the_code_names_only_pages_that_exist():
    texts = (path.read_text("utf-8") for path in ROOT.glob("activecc/**/*.py"))
    named = {name for text in texts for name in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named - set(map(name_of, PAGES)) == set()
