"""`./run train wire`: from data to a LoRA that `fit` can start from."""

import random
from dataclasses import replace
from pathlib import Path

import torch
from accelerate import PartialState
from tqdm import tqdm

from . import InputError
from .data import Lesson, read_lessons
from .fit import bar_settings
from .learner import Learner
from .pose import RayEmbedding
from .survey import QUESTIONS, Survey, joined, question_of, survey_of
from .vlm import Vlm
from .wiring import ROUTES, pointing_heads, wiring_of

# Every token's states are held, which for these is about 4 GB.
MOST_LESSONS, MOST_A_LESSON = 130, 10


def _wired_part_of(lesson: Lesson) -> Lesson:
    examples = [example for example in lesson.examples if question_of(example)]
    chosen = random.Random(0).sample(range(len(examples)), min(len(examples), MOST_A_LESSON))
    return replace(lesson, examples=[examples[index] for index in sorted(chosen)])


def lessons_in(data: Path, seed: int) -> list[Lesson]:
    """Each with a picture of its own, since one picture's cells teach a reader little the second time."""
    parts = map(_wired_part_of, read_lessons(data / 'train.jsonl'))
    lessons = [lesson for lesson in parts if lesson.picture and lesson.camera and lesson.examples]
    if len(lessons) == 0:
        raise InputError(
            f"{data / 'train.jsonl'} asks no side or distance with a camera's pose; export such questions."
        )
    random.Random(seed).shuffle(lessons)
    return list({lesson.picture: lesson for lesson in lessons}.values())[:MOST_LESSONS]


def surveyed(lessons: list[Lesson], vlm: Vlm) -> Survey:
    learner = Learner(vlm, rank=1)
    with torch.no_grad():
        surveys = [survey_of(one, learner.predict(one), vlm) for one in tqdm(lessons, 'reading', **bar_settings())]
    learner.merge()
    return joined(surveys)


def wire(data: Path, folder: Path, model: str, seed: int) -> list[str]:
    """Gives the kinds of question that the data let it wire."""
    if folder.exists():
        raise InputError(f'{folder} exists; give a new folder.')
    lessons = lessons_in(data, seed)
    torch.manual_seed(seed)
    vlm = Vlm(model, PartialState().device, 'rays')
    if vlm.pointing_heads or vlm.fine_tuned_on:
        raise InputError(f'{model} has been trained already; wire a plain SmolVLM.')
    if vlm.model.config.text_config.num_attention_heads < len(ROUTES):
        raise InputError(f'{model} has too few heads to be wired; train it with fit alone.')
    vlm.adapter = RayEmbedding(vlm.model.config.text_config.hidden_size, is_wired=True).to(vlm.device)
    survey = surveyed(lessons, vlm)
    if len(survey.pointing) == 0:
        raise InputError(f'No question in {data / "train.jsonl"} names a thing with a box; export it again.')
    heads = pointing_heads(survey.pointing)
    vlm.model.config.sidewise_pointing_heads = heads
    partial = folder.with_name(f'{folder.name}.part')
    vlm.save_lora(wiring_of(survey, heads, vlm), partial, set())
    partial.rename(folder)
    return [kind for kind in QUESTIONS if (survey.facts[f'asks {kind}'] == 1).any()]
