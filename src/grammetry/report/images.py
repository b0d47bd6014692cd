"""The study's figures as images inside the page."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

from PIL import Image

from grammetry.report.results import Picture

_DPI = (200, 150, 110, 80, 55, 35, 20)
"""The first of these at which all the figures fit."""
_WEBP_SIDE = 16383

Image.MAX_IMAGE_PIXELS = None  # the figures are our own, and one of many columns is very wide


@dataclass(frozen=True)
class InlinePicture:
    picture: Picture
    address: str
    """The image, as a data URL."""
    inches: tuple[float, float]


def embed_pictures(pictures: Sequence[Picture], *, room: int) -> list[InlinePicture]:
    for dpi in _DPI:
        images = [_embed(picture, dpi) for picture in pictures]
        if sum(len(image.address) for image in images) <= room:
            break
    return images


def _embed(picture: Picture, dpi: int) -> InlinePicture:
    with Image.open(picture.path) as file:
        image, drawn_at = file.convert("RGB"), file.info["dpi"][0]
    inches = (image.width / drawn_at, image.height / drawn_at)
    side = min(round(max(inches) * dpi), _WEBP_SIDE)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    content = BytesIO()
    image.save(content, "WEBP", quality=88, method=2)
    address = "data:image/webp;base64," + base64.b64encode(content.getvalue()).decode()
    return InlinePicture(picture, address, inches)
