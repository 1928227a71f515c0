"""A camera's message as a picture."""

from typing import Any

import numpy as np
from PIL import Image

from ..errors import BadInput
from ..pictures import jpeg

# Pillow's mode and raw mode, and the bytes in a pixel.
_RAW = {
    "rgb8": ("RGB", "RGB", 3),
    "bgr8": ("RGB", "BGR", 3),
    "rgba8": ("RGB", "RGBX", 4),
    "bgra8": ("RGB", "BGRX", 4),
    "mono8": ("L", "L", 1),
}
# Where Y, U and V first come in the four bytes of two pixels.
_YUV = {"yuv422": (1, 0, 2), "uyvy": (1, 0, 2), "yuv422_yuy2": (0, 1, 3), "yuyv": (0, 1, 3)}


def picture(message: Any) -> bytes:
    """A small JPEG file of an `Image` or a `CompressedImage`."""
    data = bytes(message.data)
    if not hasattr(message, "encoding"):
        return jpeg(data)
    encoding, width, height, step = message.encoding, message.width, message.height, message.step
    if encoding not in _RAW and encoding not in _YUV:
        raise BadInput(f"the image's encoding is `{encoding}`, not {', '.join([*_RAW, *_YUV])}")
    row = width * _RAW[encoding][2] if encoding in _RAW else (width + 1) // 2 * 4
    if not 0 < row <= step or not 0 < height * step <= len(data):
        size = f"{width} by {height} pixels, in rows of {step} bytes"
        raise BadInput(f"the image's {len(data)} bytes do not make {size}")
    if encoding in _RAW:
        mode, raw_mode, _ = _RAW[encoding]
        return jpeg(Image.frombytes(mode, (width, height), data, "raw", raw_mode, step))
    rows = np.frombuffer(data, np.uint8, height * step).reshape(height, step)[:, :row]
    y, u, v = _YUV[encoding]
    planes = [rows[:, y::2], rows[:, u::4].repeat(2, axis=1), rows[:, v::4].repeat(2, axis=1)]
    return jpeg(Image.merge("YCbCr", [Image.fromarray(plane[:, :width]) for plane in planes]))
