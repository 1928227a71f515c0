"""A world of your own for `tutela sim --world-command`, with one NumPy batch a tick."""

from .model import Actions, Batch, Question, Robots, Setup, World
from .serving import serve

__all__ = ["Actions", "Batch", "Question", "Robots", "Setup", "World", "serve"]
