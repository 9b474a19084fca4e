"""Training data: JSON Lines of conversations, and their pictures' features."""

import hashlib
import os
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import torch
from pydantic import BaseModel, Field, FiniteFloat, ValidationError
from torch import Tensor

from . import InputError
from .chat import Camera, Message, pictures_in, problem_of
from .vlm import Vlm

MOST_A_LESSON = 64


class Thing(BaseModel):
    name: str
    box_xyxy: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    centre_m: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None = None


class Example(BaseModel):
    messages: list[Message] = Field(min_length=2)
    images: list[str] = Field(default=[], max_length=1)
    camera: Camera | None = None
    measure: str = 'general'
    objects: list[Thing] = []

    @property
    def answer(self) -> str:
        return ''.join(part.text or '' for part in self.messages[-1].content)


@dataclass(frozen=True)
class Lesson:
    """Neighbouring examples with one picture and one camera, which are learnt in one pass."""

    picture: Path | None
    camera: Camera | None
    examples: list[Example]


def _example_of(line: bytes, place: str) -> Example:
    try:
        example = Example.model_validate_json(line)
    except ValidationError as error:
        raise InputError(f'{place} is not a conversation ({problem_of(error)}); correct it.') from error
    if example.messages[-1].role != 'assistant':
        raise InputError(f'{place} does not end with the assistant, so there is nothing to learn; correct it.')
    if len(pictures_in(example.messages)) != len(example.images):
        raise InputError(f'{place} needs one part of type "image" for the file in "images"; correct it.')
    return example


def read_lessons(path: Path) -> list[Lesson]:
    try:
        lines = path.read_bytes().removeprefix(b'\xef\xbb\xbf').splitlines()
    except OSError as error:
        raise InputError(f'Cannot read {path} ({error.strerror}); make it with `sidewise synth --export`.') from error
    examples = [_example_of(line, f'{path}, line {number}') for number, line in enumerate(lines, 1) if line.strip()]
    lessons = []
    for (images, camera), group in groupby(examples, lambda example: (example.images, example.camera)):
        alike, size = list(group), MOST_A_LESSON if images else 1
        picture = path.parent / images[0] if images else None
        lessons += [Lesson(picture, camera, alike[start : start + size]) for start in range(0, len(alike), size)]
    return lessons


class Features:
    """The vision encoder is not trained and is most of the work, so each picture goes through it once, for all runs."""

    def __init__(self, vlm: Vlm) -> None:
        cache = os.environ.get('SIDEWISE_CACHE') or Path.home() / '.cache/sidewise'
        self._vlm, self._folder = vlm, Path(cache, 'features', vlm.eyes)
        self._folder.mkdir(parents=True, exist_ok=True)

    def of(self, picture: Path) -> Tensor:
        try:
            contents = picture.read_bytes()
            saved = self._folder / hashlib.sha256(contents).hexdigest()[:32]
            seen = None if saved.exists() else self._vlm.see(contents)
        except OSError as error:
            raise InputError(f'Cannot read the picture {picture} ({error.strerror or "unknown form"}).') from error
        if seen is not None:
            save_whole(seen, saved)
        features: Tensor = torch.load(saved, map_location='cpu')
        return features.to(self._vlm.device, self._vlm.model.dtype)


def save_whole(value: object, path: Path) -> None:
    """An interruption leaves the old file or the new one, never half of it."""
    partial = path.with_name(f'{path.name}.{os.getpid()}.part')
    torch.save(value, partial)
    partial.replace(path)
