"""Where a conversation speaks of its things: in the question, in the memory block, and in the picture."""

import re
from typing import NamedTuple

import torch
from torch import Tensor

from .chat import Camera
from .data import Example, Thing
from .packing import Packed
from .vlm import Vlm

# A line of the block that memory-block.ts writes, up to the end of any of its places.
LINE = re.compile(r'(?P<name>.+?): (?P<before>.*?)[\d.]+ (ahead|behind), [\d.]+ (?P<side>left|right)')


class Entry(NamedTuple):
    """One place in the memory block, at its last word."""

    name: str
    token: int
    is_left: bool
    when: str


class Mention(NamedTuple):
    """A name in the question, at its last token."""

    thing: Thing
    token: int


def cover_of(box_xyxy: tuple[float, ...], camera: Camera, side: int) -> Tensor:
    """How much of each cell the box covers, with 1 for the most. The picture is in the middle of a square."""
    size = max(camera.width, camera.height)
    corners = (torch.tensor(box_xyxy).view(2, 2) + (size - torch.tensor([camera.width, camera.height])) / 2) / size
    edges = (corners[..., None] * side - torch.arange(side)).clamp(0, 1)
    across, down = edges[1] - edges[0]
    cover = torch.outer(down, across).flatten()
    return cover / cover.max().clamp(min=1e-6)


def cells_in(path: list[int], packed: Packed, vlm: Vlm) -> Tensor:
    return torch.tensor(path)[packed.tokens[path] == vlm.picture_token]


def entries_in(path: list[int], packed: Packed, vlm: Vlm) -> list[Entry]:
    tokens, sides = packed.tokens[path].tolist(), [vlm.name_tokens(side)[-1] for side in ('left', 'right')]
    entries = []
    for end in (index for index, token in enumerate(tokens) if token in sides):
        if line := LINE.fullmatch(vlm.tokenizer.decode(tokens[: end + 1]).rpartition('\n')[2]):
            when = 'forecast' if line['before'].endswith('in 1 s ') else 'past' if line['before'] else 'now'
            entries.append(Entry(line['name'], path[end], line['side'] == 'left', when))
    return entries


def mentions_in(example: Example, path: list[int], packed: Packed, vlm: Vlm) -> list[Mention]:
    """A name is left out if it is not clear which tokens mean it, as with "table" beside "coffee table"."""
    tokens, mentions = packed.tokens[path].tolist(), []
    for thing in example.objects:
        name = vlm.name_tokens(thing.name)
        ends = [end for end in range(len(tokens)) if tokens[end + 1 - len(name) : end + 1] == name]
        if len(ends) == 1:
            mentions.append(Mention(thing, path[ends[0]]))
    return mentions
