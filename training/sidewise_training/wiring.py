"""Wires a model for sides and distances by least squares, from one pass over a few lessons.

Some heads already lead from a name to its thing in the picture. They are made to bring back the thing's place, and
later heads take that to the answer. Gradients need thousands of lessons to find these two steps.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from .circuit import Circuit, Head, quiet_directions, reader_of
from .pose import rms_of
from .survey import SIDE_WORDS, USUAL_RANGE_M, Survey, middle_layers
from .vlm import Vlm

POINTING_HEADS = 3
# Their attention is spread so widely that every place would be near the middle.
SHARPER = 2.0
PLACE = ('picture left', 'picture up', 'base left', 'distance')
# One unit of a place is written this many times as large as a state's root mean square.
PLACE_SIZE = 5.0
# The layers on the way damp what is written, to about this share.
KEPT_SHARE = 0.35
# Attention, in logits: enough to keep a name's on the picture, and to take all of an answer's.
TO_PICTURE, TO_SOURCE = 8.0, 30.0
# A route adds its number, times one of these, times LOGITS, to the logit of an answer's first word.
LEFT, UP = (
    {f' {first}': 1.0, f' {second}': -1.0} for first, second in (SIDE_WORDS['picture left'], SIDE_WORDS['picture up'])
)
DIGITS = {str(digit): math.log((digit + 0.5) / USUAL_RANGE_M) for digit in range(7)}
# Large, since the later layers damp it and add a bias of their own.
LOGITS = 8.0
# One head for each: the question, the token whose number answers it, the words that it raises, and its sign.
ROUTES = [
    ('distance', 'is first name', DIGITS, 1),
    ('block', 'is latest place', LEFT, 1),
    ('picture left', 'is first name', LEFT, 1),
    ('picture left', 'is second name', LEFT, -1),
    ('picture up', 'is first name', UP, 1),
    ('picture up', 'is second name', UP, -1),
    ('base left', 'is first name', LEFT, 1),
    ('base left', 'is second name', LEFT, -1),
]


def pointing_heads(pointing: Tensor) -> list[Head]:
    middle = middle_layers(pointing.shape[1])
    shares = pointing.mean(0)[middle.start : middle.stop]
    best = shares.flatten().topk(POINTING_HEADS).indices.tolist()
    return [Head(middle.start + index // shares.shape[1], index % shares.shape[1]) for index in best]


def answering_layer(pointers: Sequence[tuple[int, int]]) -> int:
    return max(layer for layer, _ in pointers) + 1


def _saying(logits: dict[str, float], vlm: Vlm, last_states: Tensor) -> Tensor:
    """The smallest change of a state that changes the words' logits so."""
    words = [vlm.tokenizer.encode(word, add_special_tokens=False)[0] for word in logits]
    rows = (vlm.model.lm_head.weight[words] * vlm.model.model.text_model.norm.weight).float().cpu()
    change: Tensor = torch.linalg.pinv(rows) @ torch.tensor(list(logits.values()))
    return change * rms_of(last_states).median()


def _bring_back_places(circuit: Circuit, survey: Survey, pointers: list[Head], layer: int) -> dict[str, Tensor]:
    """Gives the direction along which each number of its place can be read from a name, at that layer."""
    facts, states, _ = survey
    quiet = dict(zip(PLACE, quiet_directions(states[layer][facts['is cell'] == 0], len(PLACE)), strict=True))
    size = PLACE_SIZE * rms_of(states[layer][facts['is name'] == 1]).median()
    for head in pointers:
        read = {fact: reader_of(states[head.layer], facts[fact]) for fact in ('is name', 'is cell', *PLACE)}
        circuit.sharpen(head, SHARPER)
        circuit.attend(head, read['is name'], read['is cell'], TO_PICTURE)
        for number in PLACE:
            circuit.carry(head, read[number], quiet[number] * size / len(pointers))
    return {number: direction / (KEPT_SHARE * PLACE_SIZE) for number, direction in quiet.items()}


def wiring_of(survey: Survey, pointers: list[Head], vlm: Vlm) -> dict[str, Tensor]:
    facts, states, _ = survey
    circuit, layer = Circuit(vlm.model, states), answering_layer(pointers)
    numbers = _bring_back_places(circuit, survey, pointers, layer)
    numbers['block'] = reader_of(states[layer], facts['block'])
    for index, (question, source, words, sign) in enumerate(ROUTES):
        if (is_asked := facts[f'asks {question}'] == 1).any():
            head, asks = Head(layer, index), reader_of(states[layer], facts[f'asks {question}'])
            # Any other question reads -1, so the head then rests on the first token.
            circuit.attend(head, asks, reader_of(states[layer], facts[source] - facts['is start']), TO_SOURCE)
            circuit.carry(head, numbers[question], sign * LOGITS * _saying(words, vlm, states[max(states)][is_asked]))
    return circuit.lora()
