"""What training has changed, without the model: a few megabytes, which sidewise adds when it converts the model."""

from pathlib import Path
from typing import Any, Literal

import torch
from peft.tuners.lora import LoraLayer
from pydantic import BaseModel
from safetensors.torch import load_file, save_file

from .pose import PoseInput

ABOUT_FILE = 'lora.json'
WEIGHTS_FILE = 'lora.safetensors'


class About(BaseModel):
    format: Literal[1] = 1
    # The hub id or the folder of the model that it changes.
    base: str
    sidewise_pose: PoseInput | None
    sidewise_taught: list[str]


def about_lora(source: str) -> About | None:
    path = Path(source, ABOUT_FILE)
    return About.model_validate_json(path.read_bytes()) if path.exists() else None


def save_lora(model: Any, about: About, folder: Path) -> None:
    """By the name of each layer, whose weight gains `up @ down`."""
    weights = {}
    for name, layer in model.named_modules():
        if isinstance(layer, LoraLayer):
            weights[f'{name}.down'] = layer.lora_A['default'].weight
            weights[f'{name}.up'] = layer.lora_B['default'].weight * layer.scaling['default']
    folder.mkdir(exist_ok=True)
    save_file({name: part.detach().to('cpu', torch.bfloat16) for name, part in weights.items()}, folder / WEIGHTS_FILE)
    (folder / ABOUT_FILE).write_text(f'{about.model_dump_json(indent=2)}\n')


@torch.no_grad()
def merge_lora(model: Any, about: About, folder: Path) -> None:
    weights = load_file(folder / WEIGHTS_FILE)
    for name in {key.rpartition('.')[0] for key in weights}:
        weight = model.get_submodule(name).weight
        weight += (weights[f'{name}.up'].float() @ weights[f'{name}.down'].float()).to(weight)
    model.config.update(about.model_dump(include={'sidewise_pose', 'sidewise_taught'}))
