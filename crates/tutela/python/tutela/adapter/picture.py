"""A rendered frame as a small picture."""

import io
from typing import Any

import numpy as np
from PIL import Image

from ..pictures import SIDE


def picture(frame: Any) -> bytes | None:
    """A PNG file of what `render` returned, if that is an image."""
    if not isinstance(frame, np.ndarray):
        return None
    image = Image.fromarray(frame.astype(np.uint8)).convert("RGB")
    image.thumbnail((SIDE, SIDE))
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()
