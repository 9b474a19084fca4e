"""What each token of some lessons is, beside the state that the model has there. Wiring is fitted to these."""

import math
from collections import defaultdict
from typing import NamedTuple

import torch
from torch import Tensor

from .chat import Camera
from .data import Example, Lesson
from .mentions import Mention, cells_in, cover_of, entries_in, mentions_in
from .numbers import metres_in
from .pose import cells_of
from .prediction import Prediction
from .vlm import NEEDS_POSE, Vlm

# As shares of the layers. Names find their things between these, and the later layers are left for the answer.
FIRST_DEPTH, LAST_DEPTH = 0.28, 0.68
USUAL_RANGE_M = 1.5
MIN_COVER = 0.5
# The head takes the place with the highest of these. A model reads left to right, so at a thing's present place it
# cannot know whether a forecast will follow.
LATEST = {'forecast': 1.0, 'now': 0.55, 'past': -0.1}
QUESTIONS = ('picture left', 'picture up', 'base left', 'block', 'distance')
# The answers to those that ask for a side in the picture or from the base.
SIDE_WORDS = {'picture left': ('Left', 'Right'), 'base left': ('Left', 'Right'), 'picture up': ('Above', 'Below')}

# By name, one number for each token: 0 unless it is set, and NaN where any value will do.
Facts = dict[str, Tensor]


class Survey(NamedTuple):
    facts: Facts
    # For the middle layers and the last one: each token's state before that layer.
    states: dict[int, Tensor]
    # See `_pointing_of`.
    pointing: Tensor


def middle_layers(layers: int) -> range:
    first = round(FIRST_DEPTH * layers)
    return range(first, max(first + 1, round(LAST_DEPTH * layers)))


def question_of(example: Example) -> str | None:
    """One of QUESTIONS, or None for any other."""
    if not example.objects:
        return None
    if example.measure in ('direction', 'in the picture'):
        return 'picture up' if example.answer in SIDE_WORDS['picture up'] else 'picture left'
    if example.measure.startswith('own side'):
        return 'block'
    return 'distance' if metres_in(example) else {NEEDS_POSE: 'base left'}.get(example.measure)


def _note_cells(facts: Facts, cells: Tensor, camera: Camera, side: int) -> None:
    grid = cells_of(camera, side)
    facts['is cell'][cells] = 1
    facts['picture up'][cells], facts['picture left'][cells] = grid.picture_up, grid.picture_left
    facts['base left'][cells] = grid.base_left
    facts['distance'][cells] = facts['distance'][cells].where(facts['distance'][cells] != 0, math.nan)


def _note_range(facts: Facts, cells: Tensor, mention: Mention, camera: Camera, side: int) -> None:
    """The thing's own range, since its ray meets the ground far behind it if it is high."""
    if mention.thing.box_xyxy and mention.thing.centre_m:
        range_m = max(0.01, math.dist(mention.thing.centre_m, camera.base_from_optical.translation))
        shown = cells[cover_of(mention.thing.box_xyxy, camera, side) > MIN_COVER]
        facts['distance'][shown] = math.log(range_m / USUAL_RANGE_M)


def _note_block(facts: Facts, example: Example, path: list[int], seen: Prediction, vlm: Vlm) -> None:
    """The robot faces the obstacle, so the side of the target's latest place is the answer."""
    for entry in entries_in(path, seen.packed, vlm):
        facts['block'][entry.token] = 1 if entry.is_left else -1
        facts['is latest place'][entry.token] = LATEST[entry.when if entry.name == example.objects[0].name else 'past']


def facts_of(lesson: Lesson, seen: Prediction, vlm: Vlm) -> Facts:
    packed = seen.packed
    facts: Facts = defaultdict(lambda: torch.zeros(len(packed.tokens)))
    facts['is start'][0] = 1
    assert lesson.camera
    for number, (example, path) in enumerate(zip(lesson.examples, packed.paths, strict=True)):
        cells, question = cells_in(path, packed, vlm), question_of(example)
        _note_cells(facts, cells, lesson.camera, vlm.side)
        mentions = {mention.thing.name: mention for mention in mentions_in(example, path, packed, vlm)}
        for role, thing in zip(('is first name', 'is second name'), example.objects, strict=False):
            if mention := mentions.get(thing.name):
                facts['is name'][mention.token] = facts[role][mention.token] = 1
                _note_range(facts, cells, mention, lesson.camera, vlm.side)
            else:
                facts['is name'][path], facts[role][path] = (_free(facts[one][path]) for one in ('is name', role))
        if question == 'block':
            _note_block(facts, example, path, seen, vlm)
        # A number's first token is a space.
        before_answer = packed.after[seen.rows_of(number)[int(question == 'distance')]]
        for kind in QUESTIONS:
            facts[f'asks {kind}'][before_answer] = 1 if kind == question else -1
    return facts


def _free(values: Tensor) -> Tensor:
    return values.where(values != 0, math.nan)


def _pointing_of(lesson: Lesson, seen: Prediction, vlm: Vlm) -> Tensor:
    """By mention, layer and head: the share of its attention to the picture that goes to its thing."""
    is_cell, covers = seen.packed.tokens == vlm.picture_token, {}
    for example, path in zip(lesson.examples, seen.packed.paths, strict=True):
        for thing, token in mentions_in(example, path, seen.packed, vlm):
            if lesson.camera and thing.box_xyxy and is_cell.any():
                # Each copy of the picture counts as the one.
                covers[token] = cover_of(thing.box_xyxy, lesson.camera, vlm.side).repeat(
                    int(is_cell.sum()) // vlm.side**2
                )
    paid = torch.stack([layer[0, :, list(covers)] for layer in seen.attentions])[..., is_cell].float()
    cover = torch.stack(list(covers.values())).to(paid) if covers else paid
    return ((paid * cover).sum(-1) / (paid.sum(-1) + 1e-9)).permute(2, 0, 1)


def survey_of(lesson: Lesson, seen: Prediction, vlm: Vlm) -> Survey:
    middle = middle_layers(len(seen.attentions))
    states = {layer: seen.states[layer][0].cpu() for layer in [*middle, middle.stop, len(seen.attentions) - 1]}
    return Survey(facts_of(lesson, seen, vlm), states, _pointing_of(lesson, seen, vlm).cpu())


def joined(surveys: list[Survey]) -> Survey:
    names = sorted({name for survey in surveys for name in survey.facts})
    facts = {name: torch.cat([survey.facts[name] for survey in surveys]) for name in names}
    states = {layer: torch.cat([survey.states[layer] for survey in surveys]) for layer in surveys[0].states}
    nothing = torch.zeros(len(facts['is start']))
    return Survey(defaultdict(lambda: nothing, facts), states, torch.cat([survey.pointing for survey in surveys]))
