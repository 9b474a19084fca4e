"""Many conversations as one sequence. What they begin with in common, above all the picture, is computed once."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Packed:
    tokens: Tensor
    positions: Tensor
    # Row i says which tokens the token i may attend to: those of its own conversation.
    visible: Tensor
    # For each token to be learnt: the index of the token before it, itself, and its conversation.
    after: Tensor
    wanted: Tensor
    conversation: Tensor


def pack(conversations: list[list[tuple[int, bool]]]) -> Packed:
    """Each token comes with whether it is to be learnt."""
    nodes: dict[tuple[int, int], int] = {}
    targets: list[tuple[int, int, int]] = []
    for number, conversation in enumerate(conversations):
        node = -1
        for (token, _), (following, learnt) in zip(conversation, conversation[1:], strict=False):
            node = nodes.setdefault((node, token), len(nodes))
            if learnt:
                targets.append((node, following, number))

    visible = torch.eye(len(nodes), dtype=torch.bool)
    rows = visible.numpy()
    for (parent, _), node in nodes.items():
        if parent >= 0:
            rows[node] |= rows[parent]
    after, wanted, numbers = torch.tensor(targets, dtype=torch.long).view(-1, 3).T
    return Packed(torch.tensor([token for _, token in nodes]), visible.sum(1) - 1, visible, after, wanted, numbers)
