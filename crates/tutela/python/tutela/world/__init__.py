"""A world of your own for `tutela sim --world-command`, with one NumPy batch a tick."""

from .model import Actions, Batch, Frame, Phase, Question, Robots, Setup, World
from .protocol import serve

__all__ = ["Actions", "Batch", "Frame", "Phase", "Question", "Robots", "Setup", "World", "serve"]
