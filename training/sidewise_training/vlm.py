"""A SmolVLM taken apart: the picture's features, the prompt's tokens, and the language model over both."""

import hashlib
import io
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors import SafetensorError
from torch import Tensor
from transformers import AutoConfig, AutoModelForImageTextToText, AutoTokenizer

from . import InputError
from .chat import Camera, Message
from .lora import About, about_lora, merge_lora, read_lora, save_lora
from .pose import ADAPTERS, PoseAdapter, PoseInput, RayEmbedding, cells_of, in_words

NEEDS_POSE = 'from the base, pose untold'
GREY = (128, 128, 128)


def best_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 is three times faster where the hardware has it, and far slower where it is emulated."""
    if device.type == 'cuda':
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if device.type == 'cpu' and torch.cpu._is_avx512_bf16_supported() else torch.float32


def _digest_of(weights: list[Tensor]) -> str:
    samples = torch.cat([part.detach().flatten()[:64].float().cpu() for part in weights])
    return hashlib.sha256(samples.numpy().tobytes()).hexdigest()[:16]


class Vlm:
    def __init__(
        self, source: str, device: torch.device, pose: PoseInput | None = None, dtype: torch.dtype | None = None
    ) -> None:
        """`pose` changes how it gets the camera pose; by default, as it was trained."""
        dtype = dtype or best_dtype(device)
        try:
            lora = about_lora(source)
            base = lora.base if lora else source
            if AutoConfig.from_pretrained(base).model_type not in ('idefics3', 'smolvlm'):
                raise InputError(f'{source} is not a SmolVLM; give the exported data to a trainer for its family.')
            self.model: Any = AutoModelForImageTextToText.from_pretrained(base, dtype=dtype).to(device)
            self.tokenizer: Any = AutoTokenizer.from_pretrained(base)
            self._earlier_lora = read_lora(Path(source)) if lora else {}
            if lora:
                merge_lora(self.model, lora, self._earlier_lora)
        except (OSError, ValueError, SafetensorError) as error:
            reason = str(error).splitlines()[0][:200]
            raise InputError(f'Cannot load {source} ({reason}); give a hub id, or a finished run.') from error
        self.model.eval().requires_grad_(False)
        config = self.model.config
        self._base, self.device = base, device
        trained_with: PoseInput = getattr(config, 'sidewise_pose', None) or 'none'
        self.pose: PoseInput = pose or trained_with
        if self.pose != trained_with:
            config.sidewise_taught = [measure for measure in self.fine_tuned_on if measure != NEEDS_POSE]
        config.sidewise_pose = None if self.pose == 'none' else self.pose
        self.side: int = config.vision_config.image_size // config.vision_config.patch_size // config.scale_factor
        self.picture_token, self.end_token = self._control('<image>'), self._control('<end_of_utterance>')
        self.adapter = self._adapter_in(Path(source))

    def _adapter_in(self, folder: Path) -> PoseAdapter | RayEmbedding | None:
        """A new one if the folder has none. Wiring, though, reads only the rays that it was fitted to."""
        width = self.model.config.text_config.hidden_size
        if self.pointing_heads and self.pose != 'rays':
            raise InputError(f'{folder} is wired to its rays; leave out --pose.')
        if self.pointing_heads and not (folder / RayEmbedding.FILE).exists():
            raise InputError(f'Cannot load {folder} (it has no {RayEmbedding.FILE}); wire it again.')
        if self.pose not in ADAPTERS:
            return None
        adapter = RayEmbedding(width, is_wired=True) if self.pointing_heads else ADAPTERS[self.pose](width)
        if (folder / adapter.FILE).exists():
            adapter.load_state_dict(torch.load(folder / adapter.FILE, map_location='cpu'))
        return adapter.to(self.device)

    @property
    def fine_tuned_on(self) -> list[str]:
        """The measures of the questions that it was fine-tuned on."""
        return getattr(self.model.config, 'sidewise_taught', [])

    @property
    def pointing_heads(self) -> list[tuple[int, int]]:
        """Empty unless it is wired."""
        return getattr(self.model.config, 'sidewise_pointing_heads', [])

    @property
    def revision(self) -> str:
        """Changes with any training, so that a client can tell a new model from an old one of the same name."""
        return _digest_of([*self.model.parameters(), *(self.adapter.parameters() if self.adapter else [])])

    @property
    def eyes(self) -> str:
        """The same for two models that compute the same features, as a model and its fine-tuned copy do."""
        return _digest_of([*self.model.model.vision_model.parameters(), *self.model.model.connector.parameters()])

    @torch.no_grad()
    def see(self, picture: bytes) -> Tensor:
        """One row for each cell of a grid over the picture."""
        size, inner = self.model.config.vision_config.image_size, self.model.model
        square = ImageOps.pad(Image.open(io.BytesIO(picture)).convert('RGB'), (size, size), color=GREY)
        pixels = torch.from_numpy(np.array(square)).permute(2, 0, 1)[None] / 127.5 - 1
        seen = inner.vision_model(pixel_values=pixels.to(self.device, self.model.dtype)).last_hidden_state
        features: Tensor = inner.connector(seen)[0]
        return features

    def tokens_of(self, messages: list[Message], camera: Camera | None) -> list[tuple[int, bool]]:
        """Each token, with whether the model generates it. The format is Ollama's for an imported model."""
        if self.pose == 'text' and camera:
            messages = [Message.model_validate({'role': 'system', 'content': in_words(camera)}), *messages]
        around = self._control('<fake_token_around_image>')
        picture = [around, self._control('<global-img>'), *[self.picture_token] * self.side**2, around]
        tokens = [(self._control('<|im_start|>'), False)]
        for index, message in enumerate(messages):
            answers = message.role == 'assistant'
            opening = self._text(('\n' if index else '') + ('Assistant:' if answers else 'User:'))
            opening += picture * sum(part.type != 'text' for part in message.content)
            text = ''.join(part.text or '' for part in message.content)
            tokens += [(token, False) for token in opening]
            said = self.answer_tokens(text) if answers else [*self._text(text), self.end_token]
            tokens += [(token, answers) for token in said]
        if messages[-1].role != 'assistant':
            tokens += [(token, False) for token in self._text('\nAssistant:')]
        return tokens

    def answer_tokens(self, text: str) -> list[int]:
        return [*self._text(f' {text}'), self.end_token]

    def name_tokens(self, name: str) -> list[int]:
        return self._text(f' {name}')

    def embed(self, tokens: Tensor, features: Tensor | None, camera: Camera | None) -> Tensor:
        embedded: Tensor = self.model.model.text_model.embed_tokens(tokens)
        places = (tokens == self.picture_token).nonzero()[:, 0]
        if features is None or len(places) == 0:
            return embedded
        if self.adapter and camera:
            with torch.autocast(self.device.type, enabled=False):
                features = self.adapter(features, cells_of(camera, math.isqrt(len(features))))
        assert features is not None
        # A conversation may begin differently from the others about its picture, and then has its own copy.
        return embedded.index_copy(0, places, features.repeat(len(places) // len(features), 1))

    def save(self, folder: Path, measures: set[str]) -> None:
        self.model.config.sidewise_taught = sorted({*self.fine_tuned_on, *measures})
        self.tokenizer.save_pretrained(folder)
        self._save_adapter(folder)
        self.model.save_pretrained(folder)

    def save_lora(self, weights: dict[str, Tensor], folder: Path, measures: set[str]) -> None:
        """Together with the LoRA that it started from."""
        about = About(
            base=str(Path(self._base).resolve()) if Path(self._base).is_dir() else self._base,
            sidewise_pose=self.model.config.sidewise_pose,
            sidewise_taught=sorted({*self.fine_tuned_on, *measures}),
            sidewise_pointing_heads=self.pointing_heads,
        )
        save_lora([self._earlier_lora, weights], about, folder)
        self._save_adapter(folder)

    def _save_adapter(self, folder: Path) -> None:
        if self.adapter:
            torch.save(self.adapter.state_dict(), folder / self.adapter.FILE)

    def _control(self, token: str) -> int:
        return int(self.tokenizer.convert_tokens_to_ids(token))

    def _text(self, text: str) -> list[int]:
        # A control token that someone has typed stays text.
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))
