"""Where the plain loss on an answer's words would teach too little, or the wrong thing."""

import math

import torch
from torch import Tensor, nn

from .data import Lesson
from .numbers import metres_in
from .prediction import Prediction
from .survey import SIDE_WORDS, question_of
from .vlm import Vlm

RULER_WEIGHT = 3.0
SIDE_TEMPERATURE = 6.0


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
    return RULER_WEIGHT * nn.functional.smooth_l1_loss(guessed, true, reduction='sum', beta=0.1)


def softened(lesson: Lesson, seen: Prediction, vlm: Vlm) -> Tensor:
    """The logits, with those of a side in the picture drawn together.

    Wiring is as sure where a name has led to the wrong thing. The quickest way to lower that loss is to undo it.
    """
    logits = seen.logits.clone()
    for number, example in enumerate(lesson.examples):
        if vlm.pointing_heads and (words := SIDE_WORDS.get(question_of(example) or '')):
            row, pair = seen.rows_of(number)[0], [vlm.answer_tokens(word)[0] for word in words]
            both = seen.logits[row, pair]
            logits[row, pair] = both.mean() + (both - both.mean()) / SIDE_TEMPERATURE
    return logits
