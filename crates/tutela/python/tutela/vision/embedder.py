"""A pretrained model that turns a picture into a vector."""

import os
from collections.abc import Sequence

from ..errors import BadInput
from ..extras import needs

with needs("vision"):
    import numpy as np
    from numpy.typing import NDArray
    from PIL import Image

from ..pictures import Picture, rgb


class Embedder:
    """Loads `model`, which is a name on Hugging Face or a folder. It runs none of its code.

    `device` is PyTorch's name for where it runs, such as `cuda`.
    """

    def __init__(self, model: str | os.PathLike[str], *, device: str = "cpu") -> None:
        # These take seconds to import.
        with needs("vision"):
            import torch
            from transformers import AutoImageProcessor, AutoModel

        self.model = os.fspath(model)
        try:
            self._prepare = AutoImageProcessor.from_pretrained(self.model, trust_remote_code=False)
            network, loaded = AutoModel.from_pretrained(
                self.model, trust_remote_code=False, output_loading_info=True
            )
        except Exception as error:
            # The libraries below raise errors of many kinds, with no common base.
            raise BadInput(f"cannot load the model `{self.model}`: {error}") from error
        # Weights that the files lack are random, and would differ from one start to the next.
        missing = sorted(loaded["missing_keys"])
        if lost := [name for name in missing if not name.startswith("pooler.")]:
            raise BadInput(f"the model `{self.model}` lacks some weights, such as `{lost[0]}`")
        self._is_pooled = not missing
        try:
            self._network = network.to(torch.device(device)).eval().requires_grad_(False)
        except (AssertionError, RuntimeError) as error:
            raise BadInput(f"cannot run a model on the device `{device}`: {error}") from error
        try:
            self.length = len(self(Image.new("RGB", (64, 64))))
            """The `length` to give the feature in the task file."""
        except (AttributeError, TypeError, ValueError) as error:
            cause = f"the model `{self.model}` does not turn a picture alone into a vector"
            raise BadInput(f"{cause}: {error}") from error

    def __call__(self, picture: Picture) -> NDArray[np.float32]:
        """The vector of a PNG or JPEG file's bytes, a Pillow image or an array of RGB bytes."""
        vector: NDArray[np.float32] = self.many([picture])[0]
        return vector

    def many(self, pictures: Sequence[Picture]) -> NDArray[np.float32]:
        """A unit vector for each picture. They go through the model as one batch."""
        prepared = self._prepare(images=[rgb(one) for one in pictures], return_tensors="pt")
        output = self._network(**prepared.to(self._network.device, self._network.dtype))
        pooled = output.pooler_output if self._is_pooled else output.last_hidden_state[:, 0]
        vectors = pooled.flatten(1).float()
        return np.asarray((vectors / vectors.norm(dim=1, keepdim=True)).cpu(), dtype=np.float32)
