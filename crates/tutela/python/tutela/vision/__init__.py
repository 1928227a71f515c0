"""Pictures as vectors, from a pretrained model. It needs `pip install 'tutela[vision]'`."""

from .embedder import Embedder

__all__ = ["Embedder"]
