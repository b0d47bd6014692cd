"""The study's figures as images inside the page."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

from PIL import Image

_DPI = (200, 150, 110, 80, 55, 35, 20)
"""The first of these at which all the figures fit."""
_WEBP_SIDE = 16383

Image.MAX_IMAGE_PIXELS = None  # the figures are our own, and one of many models is large


@dataclass(frozen=True)
class InlineImage:
    address: str
    """The image, as a data URL."""
    inches: tuple[float, float]
    pdf: str = ""
    """The figure to download, as a data URL, if there is room for it."""


def embed_images(files: Mapping[str, Path], *, room: int) -> dict[str, InlineImage]:
    """`files` are PNGs. The PDFs beside them may take half the room, smallest first."""
    pdfs, left = {}, room
    beside = {name: path.with_suffix(".pdf") for name, path in files.items()}
    found = {
        name: _url("application/pdf", p.read_bytes()) for name, p in beside.items() if p.exists()
    }
    for name, pdf in sorted(found.items(), key=lambda item: len(item[1])):
        if left - len(pdf) >= room / 2:
            pdfs[name], left = pdf, left - len(pdf)
    for dpi in _DPI:
        images = {name: _embed(path, dpi) for name, path in files.items()}
        if sum(len(image.address) for image in images.values()) <= left:
            break
    return {name: replace(image, pdf=pdfs.get(name, "")) for name, image in images.items()}


def _embed(path: Path, dpi: int) -> InlineImage:
    with Image.open(path) as file:
        image, drawn_at = file.convert("RGB"), file.info["dpi"][0]
    inches = (image.width / drawn_at, image.height / drawn_at)
    side = min(round(max(inches) * dpi), _WEBP_SIDE)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    content = BytesIO()
    image.save(content, "WEBP", quality=88, method=2)
    return InlineImage(_url("image/webp", content.getvalue()), inches)


def _url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
