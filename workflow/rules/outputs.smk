"""The files of the tables and figures that the packages in grammetry/analyses/ declare."""

import zlib

from grammetry.analyses.declaration import Outputs

OUTPUTS = Outputs(STUDY)


def table_file(name):
    """The CSV file of a declared table."""
    return table_files(name)[0]


def table_files(name):
    """A declared table in each of its formats, CSV first."""
    for analysis in OUTPUTS.analyses.values():
        for table in analysis.tables:
            if table.name == name:
                others = [f"{OUT}/{path}" for path in table.paths[1:]]
                return [captioned(table.path, table.caption, analysis.title), *others]
    raise ValueError(f"No analysis declares the table {name!r}.")


def captioned(path, caption, category):
    """A result, flagged for `snakemake --report`, which takes a caption only from a file."""
    file = Path(f".snakemake/captions/{zlib.crc32(caption.encode()):08x}.rst").absolute()
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(caption, encoding="utf-8")
    return report(f"{OUT}/{path}", str(file), category, labels={"file": path})
