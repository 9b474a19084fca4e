"""Fine-tuning, from data to a folder that is a whole model. The same command again resumes it."""

import hashlib
import math
import random
import sys
import time
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from tqdm import tqdm

from . import InputError
from .curve import Losses, write_curve
from .data import Lesson, read_lessons, save_whole
from .learner import Learner
from .lora import trained_lora
from .pose import PoseInput
from .vlm import Vlm

CHECKPOINT_FILE = 'checkpoint.pt'
CHECKPOINT_S = 30
VALIDATIONS = 4
MOST_VALIDATION_LESSONS = 16


@dataclass(frozen=True)
class Recipe:
    model: str
    pose: PoseInput | None
    steps: int
    batch: int
    rate: float
    rank: int
    seed: int
    processes: int = 1


def _checkpoint_in(run: Path, settings: dict[str, Any]) -> dict[str, Any] | None:
    if not (run / CHECKPOINT_FILE).exists():
        if run.exists() and (
            run.is_file() or any(not file.match(f'{CHECKPOINT_FILE}.*.part') for file in run.iterdir())
        ):
            raise InputError(f'{run} is neither empty nor a run to resume; give a new folder.')
        return None
    try:
        checkpoint: dict[str, Any] = torch.load(run / CHECKPOINT_FILE, map_location='cpu')
        begun_with = dict(checkpoint['settings'])
    except Exception as error:  # What PyTorch raises depends on who wrote the file.
        raise InputError(f'{run / CHECKPOINT_FILE} is not a checkpoint of `./run train`; give a new folder.') from error
    for name, value in settings.items():
        if begun_with.get(name) != value:
            raise InputError(f'{run} was begun with another value of {name}; use that value, or a new folder.')
    return checkpoint


def _rate_share(step: int, steps: int) -> float:
    """The learning rate rises over the first thirtieth of the steps, and falls over the last third."""
    return min(1.0, (step + 1) / math.ceil(steps / 30), 3 * (steps - step) / steps)


def _examples_in(lessons: list[Lesson]) -> int:
    return sum(len(lesson.examples) for lesson in lessons)


def _batches_of(lessons: list[Lesson], recipe: Recipe, workers: int) -> list[list[Lesson]]:
    """Counted in examples, so that one with a picture to itself weighs no more than one of forty that share theirs."""
    shuffler = random.Random(recipe.seed)
    batches: list[list[Lesson]] = [[]]
    for taken, lesson in enumerate(lesson for _ in count() for lesson in shuffler.sample(lessons, len(lessons))):
        if _examples_in(batches[-1]) >= recipe.batch:
            is_enough = len(batches) == recipe.steps * workers if recipe.steps else taken >= len(lessons)
            if is_enough and len(batches) % workers == 0:
                break
            batches.append([])
        batches[-1].append(lesson)
    return batches


def fit(data: Path, run: Path, recipe: Recipe) -> Losses:
    lessons = read_lessons(data / 'train.jsonl')
    held_out = data / 'validation.jsonl'
    validation = read_lessons(held_out) if held_out.exists() else []
    validation = random.Random(0).sample(validation, min(len(validation), MOST_VALIDATION_LESSONS))
    if not lessons:
        raise InputError(f'{data / "train.jsonl"} is empty; make it with `sidewise synth --export`.')
    measures = {example.measure for lesson in lessons for example in lesson.examples}
    settings = asdict(recipe) | {'data': hashlib.sha256((data / 'train.jsonl').read_bytes()).hexdigest()}
    # Otherwise `missing/..` would pass for a new folder.
    run = run.resolve()
    checkpoint = _checkpoint_in(run, settings)

    # A lesson with no camera leaves the adapter unused.
    sometimes_unused = any(not (lesson.camera and lesson.picture) for lesson in lessons)
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=sometimes_unused)])
    leads, workers = accelerator.is_main_process, accelerator.num_processes
    if leads:
        print(f'Training on {workers} x {accelerator.device.type}.', file=sys.stderr)
    torch.manual_seed(recipe.seed)
    learner = Learner(Vlm(recipe.model, accelerator.device, recipe.pose), recipe.rank)
    optimizer = torch.optim.AdamW(learner.trained.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)
    losses = Losses(**checkpoint['losses']) if checkpoint else Losses([], {})
    if checkpoint:
        learner.load_state_dict(checkpoint['trained'], strict=False)
        # A run that an earlier release began has no ruler, whose weights come last.
        checkpoint['optimizer']['param_groups'][0]['params'] = list(range(len(learner.trained)))
        optimizer.load_state_dict(checkpoint['optimizer'])
    shared = accelerator.prepare(learner)

    batches = _batches_of(lessons, recipe, workers)
    steps = len(batches) // workers
    pictures = sorted({lesson.picture for batch in [*batches, validation] for lesson in batch if lesson.picture})
    for picture in tqdm(
        pictures[accelerator.process_index :: workers], 'pictures', disable=not leads, **bar_settings()
    ):
        learner.features.of(picture)

    def validate() -> None:
        if validation and leads:
            losses.validation[len(losses.steps)], right = learner.validate(validation)
            shares = '; '.join(f'{measure} {share:.0%}' for measure, share in right.items())
            loss = losses.validation[len(losses.steps)]
            tqdm.write(f'step {len(losses.steps)}: validation loss {loss:.3f}; exactly right: {shares}', sys.stderr)

    def save() -> None:
        if leads:
            run.mkdir(parents=True, exist_ok=True)
            state = {'trained': learner.trained, 'optimizer': optimizer.state_dict(), 'losses': asdict(losses)}
            save_whole({'format': 1, 'settings': settings, **state}, run / CHECKPOINT_FILE)
            write_curve(losses, run)
            learner.vlm.save_lora(trained_lora(learner.vlm.model), run / 'lora', measures)

    if not checkpoint:
        validate()
        save()
    saved_at, done = time.monotonic(), len(losses.steps)
    for step in (bar := tqdm(range(done, steps), 'training', steps, initial=done, disable=not leads, **bar_settings())):
        batch, total = batches[step * workers + accelerator.process_index], 0.0
        for index, lesson in enumerate(batch, 1):
            with nullcontext() if index == len(batch) else accelerator.no_sync(shared):
                loss = shared(lesson) * len(lesson.examples) / _examples_in(batch)
                accelerator.backward(loss)
            total += float(loss.detach())
        torch.nn.utils.clip_grad_norm_(learner.trained.values(), 1.0)
        optimizer.param_groups[0]['lr'] = recipe.rate * _rate_share(step, steps)
        optimizer.step()
        optimizer.zero_grad()
        losses.steps.append(total)
        bar.set_postfix(loss=f'{sum(losses.steps[-50:]) / len(losses.steps[-50:]):.3f}', refresh=False)
        if (step + 1) % max(100, math.ceil(steps / VALIDATIONS)) == 0 or step + 1 == steps:
            validate()
        if time.monotonic() - saved_at > CHECKPOINT_S or step + 1 == steps:
            save()
            saved_at = time.monotonic()
    if leads:
        learner.merge().save(run, measures)
    accelerator.end_training()
    return losses


def bar_settings() -> dict[str, float]:
    """In a log, a line every few seconds is enough."""
    return {'mininterval': 0.2 if sys.stderr.isatty() else 10}
