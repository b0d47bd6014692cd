"""Follows a page of the manual as a reader would: every code block, in order, in this folder.

| A block | What is done with it |
|---|---|
| with `title="PATH"` | It is saved there. A `diff` is applied to that file. |
| `sh` | Bash runs it. One that matches `DRY` gets a dry run in a stand-in for the checkout. |
| `python` | It is executed, and sees the names that the page's earlier blocks left. |
| `yaml` | It is a fragment of a study's config, and is loaded and planned. |
| `text` | The last `sh` or `python` block must have printed it. A line `...` skips some output. |

Any other block fails. test_how_tos.py follows every page that no other test names.
"""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from markdown_it import MarkdownIt
from PIL import Image, ImageFilter

from grammetry.config.load import load_study
from grammetry.config.plan import Plan

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
)

DRY = re.compile(r"^make\b|studies/|--profile", re.MULTILINE)
"""These would take hours, need a cluster, or start the tests from within the tests."""

CHECKOUT = ["Makefile", "Snakefile", "config.yaml", "pyproject.toml"]
CHECKOUT += ["config", "envs", "profiles", "resources", "studies", "workflow"]
STAND_IN = "./answerdotai/ModernBERT-base"
NUMBER = r"([−-]?\d+\.\d+)"


@dataclass(frozen=True)
class Block:
    language: str
    title: str
    code: str


@dataclass
class Followed:
    names: dict = field(default_factory=dict)
    printed: str = ""


def tokens(page):
    return MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8"))


def blocks(page):
    """An indented block counts too, and has no language."""
    found = (token for token in tokens(page) if token.type in ("fence", "code_block"))
    return [
        Block(t.info.partition(" ")[0], "".join(re.findall('title="(.*)"', t.info)), t.content)
        for t in found
    ]


def follow(page, *, programs=None, env=None):
    """`programs` gives the command line of any of the page's programs that is not this Python's."""
    own = {name: [sys.executable, "-m", name] for name in ("grammetry", "snakemake")}
    programs = own | {"python": [sys.executable]} | (programs or {})
    env = dict(os.environ if env is None else env)
    if Path(STAND_IN).is_dir():
        env["HF_HUB_OFFLINE"] = "1"
    followed, last = Followed(), ""
    for block in blocks(page):
        if block.title:
            save(block)
        elif block.language == "yaml":
            Plan(load_study({"study": "mine"} | yaml.safe_load(block.code)))
        elif block.language == "text":
            assert shows(last, block.code), f"{page} shows\n{block.code}\nbut this came:\n{last}"
        elif block.language == "sh":
            last = (dry_run if DRY.search(block.code) else run)(block.code, programs, env)
            followed.printed += last
        elif block.language == "python":
            with redirect_stdout(io.StringIO()) as output:
                exec(compile(block.code, page, "exec"), followed.names)
            last = output.getvalue()
            followed.printed += last
        else:
            raise AssertionError(f"No test can run this block of {page}:\n{block.code}")
    return followed


def save(block):
    path, text = Path(block.title), block.code
    if block.language == "diff":
        lines = text.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert path.read_text().count(old) == 1, f"{path} does not have this once:\n{old}"
        text = path.read_text().replace(old, new)
    elif path.name == "config.yaml" and Path(STAND_IN).is_dir():
        config = yaml.safe_load(text) | {"controls": False}  # which other tests cover, and are slow
        config["define"].setdefault("models", {"modernbert": {"id": STAND_IN}})
        text = yaml.safe_dump(config)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run(code, programs, env, folder=None):
    functions = "".join(
        f'{name}() {{ command {shlex.join(map(str, line))} "$@"; }}\n'
        for name, line in programs.items()
    )
    # Under `bash -e`, a failure before `&&` would pass unseen.
    command = ["bash", "-ec", functions + code.replace(" && ", "; ")]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, f"{code}\n{done.stdout[-6000:]}"
    return done.stdout


def dry_run(code, programs, env):
    dry = {"make": ["make", "--dry-run"], "snakemake": [*programs["snakemake"], "--dry-run"]}
    with TemporaryDirectory() as folder:
        for name in CHECKOUT:
            Path(folder, name).symlink_to(ROOT / name)
        return run(code, programs | dry, env, folder)


def shows(printed, shown):
    """Spacing may differ, and so may a decimal, by as much as another processor can move it."""
    printed = " ".join(printed.split())
    for passage in re.split(r"^\.\.\.$", shown, flags=re.MULTILINE):
        parts = re.split(NUMBER, " ".join(passage.split()))
        found = re.finditer(NUMBER.join(map(re.escape, parts[::2])), printed)
        if not any(all(map(near, match.groups(), parts[1::2])) for match in found):
            return False
    return True


def near(printed, shown):
    found, expected = (float(number.replace("−", "-")) for number in (printed, shown))
    places = min(len(shown.partition(".")[2]), 2)
    return abs(found - expected) <= max(0.1 * abs(expected), 2.01 * 10**-places)


def same_picture(made, shown):
    """Whether a picture is the one at this path in the repository, to within about a pixel."""
    made, shown = (
        np.asarray(Image.open(path).convert("L").filter(ImageFilter.GaussianBlur(2)), dtype=int)
        for path in (made, ROOT / shown)
    )
    return made.shape == shown.shape and (np.abs(made - shown) > 40).mean() < 0.005
