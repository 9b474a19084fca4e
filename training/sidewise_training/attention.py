"""Attention as two plain products. It gives its weights, and on a CPU with bfloat16 it is twice as fast as fused."""

from typing import Any

from torch import Tensor, nn
from transformers import AttentionInterface

PLAIN_ATTENTION = 'sidewise_plain'


def _attend(
    _layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, scaling: float, **_: Any
) -> tuple[Tensor, Tensor]:
    """The mask is added, and there is no other: without one, every token sees all."""
    key, value = (shared.repeat_interleave(query.shape[1] // shared.shape[1], 1) for shared in (key, value))
    scores = (query * scaling) @ key.transpose(2, 3)
    weights = (scores if mask is None else scores + mask).softmax(-1, dtype=scores.dtype)
    return (weights @ value).transpose(1, 2).contiguous(), weights


AttentionInterface.register(PLAIN_ATTENTION, _attend)
