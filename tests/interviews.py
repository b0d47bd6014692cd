"""An interview, given as pairs of a speaker and a text, in each form that programs save it in."""

import csv
import io
import textwrap
import zipfile
from xml.sax.saxutils import escape, quoteattr

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def clock(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def lines(layout, above="", below=""):
    """A writer of text, whose layout of a turn may use its number and its times."""

    def write(turns):
        written = (
            layout.format(
                who=who,
                said=said,
                wrapped=textwrap.fill(said, 24),
                xml=escape(said),
                n=n + 1,
                start=clock(n),
                end=clock(n + 1),
                short=f"{n // 60}:{n % 60:02}",
            )
            for n, (who, said) in enumerate(turns)
        )
        return above + "".join(written) + below

    return write


def in_short_cues(write):
    """As captions are cut: in the middle of a sentence."""
    return lambda turns: write([(who, cut) for who, said in turns for cut in _cuts(said)])


def _cuts(said):
    return textwrap.wrap(said, 20, break_on_hyphens=False)


def _tiers(turns):
    tiers = {who: [] for who, _ in turns}
    for n, (who, said) in enumerate(turns):
        tiers[who].append((n, said))
    return tiers


def textgrid(turns, short=False):
    rows = [("xmin = ", 0), ("xmax = ", len(turns)), ("tiers? ", "<exists>")]
    rows += [("size = ", len(_tiers(turns))), ("item []:", "")]
    for number, name in enumerate(_tiers(turns), 1):
        rows += [(f"item [{number}]:", ""), ("class = ", '"IntervalTier"')]
        rows += [("name = ", f'"{name}"'), *rows[:2], ("intervals: size = ", len(turns))]
        for n, (who, said) in enumerate(turns):
            text = said.replace('"', '""') * (who == name)
            rows += [(f"intervals [{n + 1}]:", ""), ("xmin = ", n), ("xmax = ", n + 1)]
            rows += [("text = ", f'"{text}"')]
    written = [str(value) if short else f"{key}{value} " for key, value in rows]
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
    return head + "\n".join(filter(None, written)) + "\n"


def elan(turns):
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n * 1000}"/>\n' for n in range(len(turns) + 1)
    )
    tiers = "".join(
        f'<TIER LINGUISTIC_TYPE_REF="utterance" TIER_ID={quoteattr(name)}>\n'
        + "".join(
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="t{n}" '
            f'TIME_SLOT_REF2="t{n + 1}"><ANNOTATION_VALUE>{escape(said)}</ANNOTATION_VALUE>'
            "</ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            for n, said in annotations
        )
        + "</TIER>\n"
        for name, annotations in _tiers(turns).items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT FORMAT="3.0" VERSION="3.0">\n'
        f'<HEADER TIME_UNITS="milliseconds"/>\n<TIME_ORDER>\n{slots}</TIME_ORDER>\n{tiers}'
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="utterance"/>\n</ANNOTATION_DOCUMENT>\n'
    )


def table(turns):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([("speaker", "text"), *turns])
    return text.getvalue()


def word(body, styles=""):
    """The bytes of the smallest Word file that has this XML as its body."""

    def link(kind, target):
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{RELATIONS}/{kind}" Target="{target}"/></Relationships>'
        )

    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", link("officeDocument", "/word/document2.xml"))
        archive.writestr("word/_rels/document2.xml.rels", link("styles", "styles.xml"))
        archive.writestr("word/styles.xml", f'<w:styles xmlns:w="{W}">{styles}</w:styles>')
        document = f'<w:document xmlns:w="{W}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document2.xml", document)
    return content.getvalue()


def paragraph(text):
    broken = escape(text).replace("\n", "</w:t><w:br/><w:t>")
    return f"<w:p><w:r><w:t>{broken}</w:t></w:r></w:p>"


def word_table(rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def teams(turns):
    host = turns[0][0]
    above = ["Interview-20260105_101500-Meeting Recording", "January 5, 2026, 10:15AM", "12m 3s"]
    spoken = (f"\n{who}   {n // 60}:{n % 60:02}\n{said}" for n, (who, said) in enumerate(turns))
    texts = [*above, f"{host} started transcription", *spoken, f"{host} stopped transcription"]
    return word("".join(map(paragraph, texts)))


_CUE = "{n}\n{start}.000 --> {end}.000\n"
_FIELDS = "Interview 7\nDate: 5 January 2026\nInterviewer: Dana Reyes\nParticipant: P07\n\n"
_KEYWORDS = "Mon, Jan 05, 2026 10:15AM\nSUMMARY KEYWORDS\nboy, stool\nSPEAKERS\nDana, Zoë\n\n"
FORMS = {
    "zoom.vtt": lines(_CUE + "{who}: {xml}\n\n", "WEBVTT\n\n"),
    "teams.vtt": in_short_cues(
        lines("id/{n}-0\n{start}.000 --> {end}.000\n<v {who}>{xml}</v>\n\n", "WEBVTT\n\n")
    ),
    "zoom-as-text.txt": lines(_CUE + "{who}: {xml}\n\n", "WEBVTT\n\n"),
    "whisperx.srt": in_short_cues(lines("{n}\n{start},000 --> {end},000\n[{who}]: {said}\n\n")),
    "subtitles.srt": lines("{n}\n{start},000 --> {end},000\n{who}: <i>{wrapped}</i>\n\n"),
    "typed.txt": lines("{who}: {said}\n", _FIELDS, "[End of interview]\n"),
    "wrapped.txt": lines("{who}:\t{wrapped}\n\n"),
    "numbered.txt": lines("{n}\t{who}\t{said}\n"),
    "time first.txt": lines("[{start}] {who}: {said}\n"),
    "time last.txt": lines("{who}: {said} #{start}-5#\n"),
    "whisperx.txt": lines("[{who}]: {said}\n"),
    "brackets.txt": lines("[{who}] {said}\n"),
    "dashes.txt": lines("{who} – {said}\n"),
    "bullets.txt": lines("• {who}:\xa0{said}\n"),
    "bold.md": lines("**{who}:** {said}\n\n"),
    "otter.txt": lines("{who}  {short}\n{said}\n\n", _KEYWORDS, "Transcribed by a service\n"),
    "rev.txt": lines("{who} ({start}):\n{said}\n\n"),
    "zoom captions.txt": lines("[{who}] {start}\n{said}\n\n"),
    "time above.txt": lines("{start} {who}\n{said}\n", "Audio file\nP07.mp3\nTranscript\n"),
    "old teams.txt": lines("0:0:{n}.0 --> 0:0:{n}.90\n{who}\n{said}\n"),
    "numbered cues.txt": lines("{n}\n{start} --> {end}\n{who}: {said}\n\n"),
    "time between.txt": lines("{who} ({start}) {said}\n"),
    "name above.txt": lines("{who}\n{said}\n\n"),
    "long.TextGrid": textgrid,
    "short.TextGrid": lambda turns: textgrid(turns, short=True),
    "elan.eaf": elan,
    "rows.csv": table,
    "teams.docx": teams,
    "typed.docx": lambda turns: word("".join(paragraph(f"{w}: {said}") for w, said in turns)),
    "table.docx": lambda turns: word(
        paragraph("Interview 7")
        + word_table(
            [("Time", "Speaker", "What was said", "Notes")]
            + [(clock(n), who, said, "ok") for n, (who, said) in enumerate(turns)]
        )
    ),
    "pasted.docx": lambda turns: word(
        "".join(map(paragraph, FORMS["teams.vtt"](turns).split("\n")))
    ),
    "bare table.docx": lambda turns: word(word_table(turns)),
}
"""Each writer gives a text, or the bytes of a Word file."""


def save(path, content, encoding="utf-8", end="\n"):
    is_text = isinstance(content, str)
    path.write_bytes(content.replace("\n", end).encode(encoding) if is_text else content)
    return path
