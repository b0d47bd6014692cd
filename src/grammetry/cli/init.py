"""`grammetry init`: a small study in a folder of the user's."""

import os
import shlex
from pathlib import Path

from grammetry import WORKFLOW
from grammetry.atomic import check_writable
from grammetry.errors import InputError


def init(folder: Path, compare: bool = False) -> None:
    """Write the study's files: all of them or, if any is there already, none."""
    template, root = Path(__file__).with_name("study"), WORKFLOW.parents[1]
    sources = {
        folder / "Snakefile": template / "Snakefile",
        folder / "config.yaml": template / ("compare.yaml" if compare else "config.yaml"),
    }
    for profile in sorted(root.glob("profiles/*/*.yaml")):
        sources[folder / profile.relative_to(root)] = profile
    if taken := [path for path in sources if os.path.lexists(path)]:
        raise InputError(f"{taken[0]} exists, and init never overwrites. Choose another folder.")
    for path in sources:
        check_writable(path.parent)
    for path, source in sources.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(source.read_bytes())
    step = (
        "Name your files in its config.yaml, then:"
        if compare
        else "Edit its config.yaml, or run it as it is:"
    )
    print(f"The study is in {folder.absolute()}\n{step}")
    if folder.resolve() != Path.cwd():
        print(f"  cd {shlex.quote(str(folder))}")
    print("  snakemake summary --cores all --logger grammetry")
