"""Conversations, as they come in training data and in requests."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, ValidationError


class Pose(BaseModel, frozen=True):
    translation: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    rotation: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class Camera(BaseModel, frozen=True):
    """`k` takes a ray of the optical frame to a pixel of the picture as it is sent, however cropped or turned."""

    width: int = Field(gt=0)
    height: int = Field(gt=0)
    k: tuple[FiniteFloat, ...] = Field(min_length=9, max_length=9)
    base_from_optical: Pose


class Part(BaseModel):
    type: Literal['text', 'image', 'image_url']
    text: str | None = None
    image_url: dict[str, str] | None = None


def _as_parts(content: Any) -> Any:
    return [{'type': 'text', 'text': content}] if isinstance(content, str) else content


class Message(BaseModel):
    role: Literal['system', 'user', 'assistant']
    content: Annotated[list[Part], BeforeValidator(_as_parts)]


def pictures_in(messages: list[Message]) -> list[Part]:
    return [part for message in messages for part in message.content if part.type != 'text']


def problem_of(error: ValidationError) -> str:
    first = error.errors()[0]
    return f'{".".join(map(str, first["loc"]))}: {first["msg"]}'.removeprefix(': ')
