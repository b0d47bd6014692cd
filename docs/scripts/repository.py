"""A hook of MkDocs that gives the site the repository's layout, so that a link works in both.

The README is the site's first page and the manual lies in docs/. Any other file joins the site if
a page links to it.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]
LINK = re.compile(r'(?:\]\(|src=")([\w./-]+)(?=[#)"])')


def on_files(files, config):
    for file in [file for file in files if file.src_dir == config.docs_dir]:
        files.remove(file)
    pages = (path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))
    waiting = ["README.md", *pages, *config.extra_css]
    while waiting:
        if files.get_file_from_path(path := waiting.pop()):
            continue
        files.append(File(path, str(ROOT), config.site_dir, config.use_directory_urls))
        if path.endswith(".md"):
            for link in LINK.findall((ROOT / path).read_text(encoding="utf-8")):
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
                if not (ROOT / target).is_file():
                    raise PluginError(f"{path} links to {link}, which is not a file.")
                waiting.append(target)
    return files
