"""Many conversations as one sequence. What they begin with in common, above all the picture, is computed once."""

from dataclasses import dataclass

import torch
from torch import Tensor

# On a CPU, each new length has its kernels compiled. The padding is visible to nothing.
LENGTH_STEP = 8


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
    # For each conversation, the index of each of its tokens but the last.
    paths: list[list[int]]


def pack(conversations: list[list[tuple[int, bool]]]) -> Packed:
    """Each token comes with whether it is to be learnt."""
    nodes: dict[tuple[int, int], int] = {}
    targets: list[tuple[int, int, int]] = []
    paths: list[list[int]] = [[] for _ in conversations]
    for number, conversation in enumerate(conversations):
        node = -1
        for (token, _), (following, learnt) in zip(conversation, conversation[1:], strict=False):
            node = nodes.setdefault((node, token), len(nodes))
            paths[number].append(node)
            if learnt:
                targets.append((node, following, number))

    tokens = [token for _, token in nodes] + [0] * (-len(nodes) % LENGTH_STEP)
    visible = torch.eye(len(tokens), dtype=torch.bool)
    rows = visible.numpy()
    for (parent, _), node in nodes.items():
        if parent >= 0:
            rows[node] |= rows[parent]
    after, wanted, numbers = torch.tensor(targets, dtype=torch.long).view(-1, 3).T
    return Packed(torch.tensor(tokens), visible.sum(1) - 1, visible, after, wanted, numbers, paths)
