"""Losses on the steps towards an answer. One word says too little for a few thousand lessons to find those steps."""

import math

import torch
from torch import Tensor, nn

from .chat import Camera
from .data import Lesson, Thing
from .numbers import metres_in
from .prediction import Prediction
from .vlm import Vlm

WEIGHTS = {'ruler': 3.0, 'protractor': 2.0, 'gaze': 1.0}
# As shares of the layers. Names find their things between these, and the later layers are left to compare them.
FIRST_DEPTH, LAST_DEPTH = 0.28, 0.68
UNIT_RAD, MOST_RAD = 0.5, 1.2


def _error_of(guessed: Tensor, true: list[float]) -> Tensor:
    return nn.functional.smooth_l1_loss(guessed, torch.tensor(true, device=guessed.device), reduction='sum', beta=0.1)


def _mention_of(thing: Thing, path: list[int], seen: Prediction, vlm: Vlm) -> int | None:
    """The token that ends its name. None if the memory block has the name too, and so gives the answer."""
    name, tokens = vlm.name_tokens(thing.name), seen.packed.tokens[path].tolist()
    ends = [end for end in range(len(tokens)) if tokens[end + 1 - len(name) : end + 1] == name]
    return path[ends[0]] if len(ends) == 1 else None


def cover_of(box_xyxy: tuple[float, ...], camera: Camera, side: int) -> Tensor:
    """How much of each cell the box covers, with 1 for the most. The picture is in the middle of a square."""
    size = max(camera.width, camera.height)
    corners = (torch.tensor(box_xyxy).view(2, 2) + (size - torch.tensor([camera.width, camera.height])) / 2) / size
    edges = (corners[..., None] * side - torch.arange(side)).clamp(0, 1)
    across, down = edges[1] - edges[0]
    cover = torch.outer(down, across).flatten()
    return cover / cover.max().clamp(min=1e-6)


def ruler_loss(ruler: nn.Linear, lesson: Lesson, seen: Prediction) -> Tensor:
    """A distance's logarithm is read before its digits, which say little about how far off an answer is."""
    before_digits, log_metres = [], []
    for number, example in enumerate(lesson.examples):
        if (metres := metres_in(example)) and len(rows := seen.rows_of(number)) > 1:
            # An answer's first token is a space.
            before_digits.append(int(rows[1]))
            log_metres.append(math.log(metres))
    return WEIGHTS['ruler'] * _error_of(ruler(seen.hidden[before_digits].float())[:, 0], log_metres)


def protractor_loss(protractor: nn.Linear, lesson: Lesson, seen: Prediction, vlm: Vlm) -> Tensor:
    """A bearing is read from each of the two names of a side, and they must differ by the true angle."""
    names, angles = [], []
    for example, path in zip(lesson.examples, seen.packed.paths, strict=True):
        pair = [mention for thing in example.objects[:2] if (mention := _mention_of(thing, path, seen, vlm))]
        if example.leftward_rad is not None and len(pair) == 2:
            names += pair
            angles.append(max(-MOST_RAD, min(MOST_RAD, example.leftward_rad)) / UNIT_RAD)
    states = seen.states[round(LAST_DEPTH * len(seen.attentions))][0, names].float()
    first, second = protractor(nn.functional.layer_norm(states, states.shape[1:])).view(-1, 2).T
    return WEIGHTS['protractor'] * _error_of(first - second, angles)


def gaze_loss(lesson: Lesson, seen: Prediction, vlm: Vlm) -> Tensor:
    """What attention a name pays to the picture must go to its thing."""
    covers = {
        mention: cover_of(thing.box_xyxy, lesson.camera, vlm.side)
        for example, path in zip(lesson.examples, seen.packed.paths, strict=True)
        for thing in example.objects
        if lesson.camera and thing.box_xyxy and (mention := _mention_of(thing, path, seen, vlm))
    }
    cells = (seen.packed.tokens == vlm.picture_token).nonzero()[:, 0]
    if not covers or len(cells) == 0:
        return torch.zeros(())
    first, last = (round(depth * len(seen.attentions)) for depth in (FIRST_DEPTH, LAST_DEPTH))
    paid = torch.cat([layer[0, :, list(covers)] for layer in seen.attentions[first : max(last, first + 1)]])
    # Each copy of the picture counts as the one.
    on_cells = paid[..., cells].float().sum(0).view(len(covers), -1, vlm.side**2).sum(1)
    on_thing = (on_cells * torch.stack(list(covers.values())).to(on_cells)).sum(1) / on_cells.sum(1)
    return WEIGHTS['gaze'] * -(on_thing + 0.02).log().sum()
