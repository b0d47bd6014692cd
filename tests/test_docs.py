"""The manual matches the tree: the packages that it lists, and the places that it links to."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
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
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        text = page.read_text(encoding="utf-8")
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"
