"""The study's figures as images inside the page."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image

_DPI = (200, 150, 110, 80, 55, 35, 20)
"""The first of these at which all the figures fit."""
_WEBP_SIDE = 16383

Image.MAX_IMAGE_PIXELS = None  # the figures are our own, and one of many columns is very wide


@dataclass(frozen=True)
class InlineImage:
    address: str
    """The image, as a data URL."""
    inches: tuple[float, float]


def embed_images(files: Mapping[str, Path], *, room: int) -> dict[str, InlineImage]:
    for dpi in _DPI:
        images = {name: _embed(path, dpi) for name, path in files.items()}
        if sum(len(image.address) for image in images.values()) <= room:
            break
    return images


def _embed(path: Path, dpi: int) -> InlineImage:
    with Image.open(path) as file:
        image, drawn_at = file.convert("RGB"), file.info["dpi"][0]
    inches = (image.width / drawn_at, image.height / drawn_at)
    side = min(round(max(inches) * dpi), _WEBP_SIDE)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    content = BytesIO()
    image.save(content, "WEBP", quality=88, method=2)
    address = "data:image/webp;base64," + base64.b64encode(content.getvalue()).decode()
    return InlineImage(address, inches)
