"""A rendered frame as a small picture."""

import io
from typing import Any

import numpy as np
from PIL import Image

# Even noise of this size fits in an agent's line.
_SIDE = 480


def picture(frame: Any) -> bytes | None:
    """A PNG file of what `render` returned, if that is an image."""
    if not isinstance(frame, np.ndarray):
        return None
    image = Image.fromarray(frame.astype(np.uint8)).convert("RGB")
    image.thumbnail((_SIDE, _SIDE))
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()
