"""The manual matches the code, its links lead somewhere, and its pictures are really made."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from manual import PAGES, ROOT, follow, same_picture, shows, tokens

from grammetry.cli.main import parser

SOURCE = ROOT / "src" / "grammetry"
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


def test_the_architecture_names_every_package():
    packages = (path.parent.name for path in SOURCE.glob("*/**/__init__.py"))
    assert not [name for name in packages if not re.search(f"`{name}/?`", ARCHITECTURE)]


def test_the_functions_on_a_word_s_way_are_where_the_architecture_says():
    steps = re.findall(r"^\| \d+ \| `(?:\w+\.)?(\w+)` \| `(\S+)`", ARCHITECTURE, re.MULTILINE)
    assert 5 < len(steps) <= 10
    assert not [name for name, file in steps if f"def {name}(" not in (SOURCE / file).read_text()]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    """As GitHub reads it. `make docs` checks the same for the site."""
    for page in (ROOT / name for name in PAGES):
        text = page.read_text(encoding="utf-8")
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"


def test_every_page_that_the_code_or_a_config_names_exists():
    patterns = (
        "src/**/*.py",
        "src/**/*.yaml",
        "config.yaml",
        "config/*",
        "profiles/*/*",
        "studies/*.*",
    )
    texts = (path.read_text("utf-8") for pattern in patterns for path in ROOT.glob(pattern))
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", "".join(texts)))
    assert named and not named - set(PAGES)


def test_the_reference_is_what_the_code_says():
    pages = dict(runpy.run_path(str(ROOT / "docs/scripts/reference.py"))["pages"]())
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "run `make schema`"
    for row in [
        "| `method.metric` | `euclidean`, `cosine` | `euclidean` | The distance",
        "| `--out DIR` | the folder for the results",
        "| `alpha` | `0.01` | The significance level",
        "| `cid.csv` | Each group's cID",
    ]:
        assert row in "".join(pages.values())


def test_the_commands_within_sentences_exist():
    inline = (token for page in PAGES for line in tokens(page) for token in line.children or ())
    commands = {token.content for token in inline if token.type == "code_inline"}
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert "make docs" in commands
    for command in commands:
        match command.split():
            case ["make", target, *_]:
                assert target in targets
            case ["python" | "pytest", script, *_] if script.endswith(".py"):
                assert (ROOT / script).is_file()
            case ["grammetry", "init" | "clean" | "report" | "preview", _, *_]:
                parser().parse_args(shlex.split(command)[1:])


def test_a_page_fails_on_a_block_that_nothing_runs_or_that_goes_wrong(tmp_path):
    page = tmp_path / "page.md"
    for text, message in [
        ("```r\nplot(x)\n```", "No test can run"),
        ("Then:\n\n    grammetry init .", "No test can run"),
        ("```sh\nfalse && true\n```", "false"),
        ("```sh\nmake no-such-target\n```", "no-such-target"),
        ("```python\nprint(1.5)\n```\n```text\n2.5\n```", "but this came"),
    ]:
        page.write_text(text)
        with pytest.raises(AssertionError, match=message):
            follow(page)


def test_shown_output_may_differ_only_in_spacing_and_rounding():
    assert shows("It is\n  −0.51 in P01.\nSo\nit ends", "It is −0.50 in P01.\n...\nit ends")
    assert not shows("It is 0.50 in P01.", "It is −0.50 in P01.")
    assert not shows("It is −0.50 in P02.", "It is −0.50 in P01.")


@pytest.mark.long
def test_the_clouds_are_what_their_script_draws(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["clouds.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "docs/scripts/clouds.py"), run_name="__main__")
    made = list(tmp_path.glob("*.png"))
    assert len(made) == 4
    assert not [path for path in made if not same_picture(path, f"docs/images/{path.name}")]


@pytest.mark.long
def test_the_third_tutorial_gives_its_values_and_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow("docs/tutorials/notebook.md")
    figure = Path("story.png").absolute()
    assert same_picture(figure, "docs/images/story.png"), f"If that is meant, copy {figure}."
