"""Losses on the steps towards an answer. One word says too little for a few thousand lessons to find those steps."""

import math

import torch
from torch import Tensor, nn

from .data import Lesson
from .numbers import metres_in
from .prediction import Prediction
from .survey import pointing_of
from .vlm import Vlm

WEIGHTS = {'ruler': 3.0, 'gaze': 1.0}


def ruler_loss(ruler: nn.Linear, lesson: Lesson, seen: Prediction) -> Tensor:
    """A distance's logarithm is read before its digits, which say little about how far off an answer is."""
    before_digits, log_metres = [], []
    for number, example in enumerate(lesson.examples):
        if (metres := metres_in(example)) and len(rows := seen.rows_of(number)) > 1:
            # An answer's first token is a space.
            before_digits.append(int(rows[1]))
            log_metres.append(math.log(metres))
    guessed = ruler(seen.hidden[before_digits].float())[:, 0]
    true = torch.tensor(log_metres, device=guessed.device)
    return WEIGHTS['ruler'] * nn.functional.smooth_l1_loss(guessed, true, reduction='sum', beta=0.1)


def gaze_loss(lesson: Lesson, seen: Prediction, vlm: Vlm) -> Tensor:
    """The heads that bring back a thing's place must look at that thing."""
    if not vlm.pointing_heads:
        return torch.zeros(())
    layers, heads = zip(*vlm.pointing_heads, strict=True)
    on_things = pointing_of(lesson, seen, vlm, layers)[:, range(len(layers)), heads]
    return WEIGHTS['gaze'] * -(on_things + 0.02).log().mean(1).sum()
