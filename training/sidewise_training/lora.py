"""What training has changed, without the model: a few megabytes, which sidewise adds when it converts the model."""

from pathlib import Path
from typing import Any, Literal

import torch
from peft.tuners.lora import LoraLayer
from pydantic import BaseModel
from safetensors.torch import load_file, save_file
from torch import Tensor

from .pose import PoseInput

ABOUT_FILE = 'lora.json'
WEIGHTS_FILE = 'lora.safetensors'


class About(BaseModel):
    format: Literal[1] = 1
    # The hub id or the folder of the model that it changes.
    base: str
    sidewise_pose: PoseInput | None
    sidewise_taught: list[str]
    # Of a wired model: the layer and the number of each head that brings back a thing's place.
    sidewise_pointing_heads: list[tuple[int, int]] = []


def about_lora(source: str) -> About | None:
    path = Path(source, ABOUT_FILE)
    return About.model_validate_json(path.read_bytes()) if path.exists() else None


def trained_lora(model: Any) -> dict[str, Tensor]:
    """By the name of each layer, whose weight gains `up @ down`."""
    weights = {}
    for name, layer in model.named_modules():
        if isinstance(layer, LoraLayer):
            weights[f'{name}.down'] = layer.lora_A['default'].weight
            weights[f'{name}.up'] = layer.lora_B['default'].weight * layer.scaling['default']
    return weights


def save_lora(loras: list[dict[str, Tensor]], about: About, folder: Path) -> None:
    """Their sum, whose rank is the sum of theirs."""
    weights = {}
    for name in {name for lora in loras for name in lora}:
        parts = [lora[name].detach().to('cpu', torch.bfloat16) for lora in loras if name in lora]
        weights[name] = torch.cat(parts, dim=1 if name.endswith('.up') else 0)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / WEIGHTS_FILE)
    (folder / ABOUT_FILE).write_text(f'{about.model_dump_json(indent=2)}\n')


def read_lora(folder: Path) -> dict[str, Tensor]:
    return load_file(folder / WEIGHTS_FILE)


@torch.no_grad()
def merge_lora(model: Any, about: About, weights: dict[str, Tensor]) -> None:
    for name in {key.rpartition('.')[0] for key in weights}:
        weight = model.get_submodule(name).weight
        weight += (weights[f'{name}.up'].float() @ weights[f'{name}.down'].float()).to(weight)
    model.config.update(about.model_dump(exclude={'format', 'base'}))
