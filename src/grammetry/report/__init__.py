"""report.html: the page around the analyses' sections, in one offline file."""

import hashlib
from pathlib import Path

from grammetry.pipeline.calls import code_digest

_PACKAGE = Path(__file__).parents[1]


def page_checksum() -> str:
    """Changes with any section's code, template, script or caption, so that the page is redone."""
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.glob("analyses/*/section.py")):
        digest.update(code_digest(f"analyses.{path.parent.name}.section").encode())
    for pattern in ("analyses/*/__init__.py", "**/*.html", "**/*.css", "**/*.js"):
        for path in sorted(_PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
