"""Pictures in the forms that cameras and users give them."""

import io
from typing import Any

from numpy.typing import NDArray
from PIL import Image

from .errors import BadInput

Picture = bytes | Image.Image | NDArray[Any]
"""The bytes of a PNG or JPEG file, a Pillow image, or rows of grey, RGB or RGBA bytes."""

# Even noise of this size fits in an agent's line.
SIDE = 480


def rgb(picture: Picture) -> Image.Image:
    """A copy of the picture, in colour."""
    if isinstance(picture, Image.Image):
        return picture.convert("RGB")
    if isinstance(picture, bytes):
        try:
            return Image.open(io.BytesIO(picture), formats=["PNG", "JPEG"]).convert("RGB")
        except (OSError, SyntaxError, Image.DecompressionBombError):
            raise BadInput("the picture is not a whole PNG or JPEG file") from None
    if picture.dtype != "uint8" or picture.ndim < 2 or picture.shape[2:] not in [(), (3,), (4,)]:
        found = f"{picture.dtype} with the shape {picture.shape}"
        raise BadInput(f"a picture's array holds rows of grey, RGB or RGBA uint8, not {found}")
    return Image.fromarray(picture).convert("RGB")


def jpeg(picture: Picture) -> bytes:
    """A JPEG file that is small enough to go with a question."""
    image = rgb(picture)
    image.thumbnail((SIDE, SIDE))
    file = io.BytesIO()
    image.save(file, "JPEG", quality=85)
    return file.getvalue()
