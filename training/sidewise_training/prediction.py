"""One pass of the language model over a lesson."""

from typing import NamedTuple

from torch import Tensor

from .packing import Packed


class Prediction(NamedTuple):
    packed: Packed
    # These two have a row before each token that is to be learnt.
    logits: Tensor
    hidden: Tensor
    # For each layer: every token's state before it, and each head's attention.
    states: tuple[Tensor, ...]
    attentions: tuple[Tensor, ...]

    def rows_of(self, conversation: int) -> Tensor:
        return (self.packed.conversation == conversation).nonzero()[:, 0]
