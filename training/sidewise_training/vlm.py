"""A SmolVLM taken apart: the picture's features, the prompt's tokens, and the language model over both."""

import hashlib
import io
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from transformers import AutoConfig, AutoModelForImageTextToText, AutoTokenizer

from . import InputError
from .chat import Camera, Message
from .pose import PoseAdapter, PoseInput, encode, in_words

ADAPTER_FILE = 'pose-adapter.pt'
GREY = (128, 128, 128)


def best_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 is three times faster where the hardware has it, and far slower where it is emulated."""
    if device.type == 'cuda':
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if device.type == 'cpu' and torch.cpu._is_avx512_bf16_supported() else torch.float32


class Vlm:
    def __init__(self, source: str, device: torch.device, pose: PoseInput | None = None) -> None:
        """`pose` changes how it gets the camera pose; by default, as it was trained."""
        try:
            if AutoConfig.from_pretrained(source).model_type not in ('idefics3', 'smolvlm'):
                raise InputError(f'{source} is not a SmolVLM; give the exported data to a trainer for its family.')
            self.model: Any = AutoModelForImageTextToText.from_pretrained(source, dtype=best_dtype(device)).to(device)
            self.tokenizer: Any = AutoTokenizer.from_pretrained(source)
        except (OSError, ValueError) as error:
            reason = str(error).splitlines()[0][:200]
            raise InputError(f'Cannot load {source} ({reason}); give a hub id, or a finished run.') from error
        self.model.eval().requires_grad_(False)
        config = self.model.config
        self.device = device
        self.pose: PoseInput = pose or getattr(config, 'sidewise_pose', None) or 'none'
        config.sidewise_pose = None if self.pose == 'none' else self.pose
        self.side: int = config.vision_config.image_size // config.vision_config.patch_size // config.scale_factor
        self.picture_token, self.end_token = self._control('<image>'), self._control('<end_of_utterance>')
        self.adapter = PoseAdapter(config.text_config.hidden_size).to(device) if self.pose == 'adapter' else None
        if self.adapter and (saved := Path(source, ADAPTER_FILE)).exists():
            self.adapter.load_state_dict(torch.load(saved, map_location='cpu'))

    @property
    def eyes(self) -> str:
        """The same for two models that compute the same features, as a model and its fine-tuned copy do."""
        parts = [*self.model.model.vision_model.parameters(), *self.model.model.connector.parameters()]
        samples = torch.cat([part.flatten()[:64].float().cpu() for part in parts])
        return hashlib.sha256(samples.numpy().tobytes()).hexdigest()[:16]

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
            tokens += [(token, answers) for token in [*self._text(f' {text}' if answers else text), self.end_token]]
        if messages[-1].role != 'assistant':
            tokens += [(token, False) for token in self._text('\nAssistant:')]
        return tokens

    def embed(self, tokens: Tensor, features: Tensor | None, camera: Camera | None) -> Tensor:
        embedded: Tensor = self.model.model.text_model.embed_tokens(tokens)
        places = (tokens == self.picture_token).nonzero()[:, 0]
        if features is None or len(places) == 0:
            return embedded
        if self.adapter and camera:
            with torch.autocast(self.device.type, enabled=False):
                features = self.adapter(features, encode(camera, math.isqrt(len(features))))
        assert features is not None
        # A conversation may begin differently from the others about its picture, and then has its own copy.
        return embedded.index_copy(0, places, features.repeat(len(places) // len(features), 1))

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        if self.adapter:
            torch.save(self.adapter.state_dict(), folder / ADAPTER_FILE)
        self.model.save_pretrained(folder)

    def _control(self, token: str) -> int:
        return int(self.tokenizer.convert_tokens_to_ids(token))

    def _text(self, text: str) -> list[int]:
        # A control token that someone has typed stays text.
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))
