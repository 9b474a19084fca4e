"""Greedy answers with their probabilities, and where in the picture the first token looked."""

from collections import OrderedDict
from dataclasses import dataclass, field
from hashlib import sha256
from os.path import commonprefix
from typing import Any

import torch
from torch import Tensor

from . import InputError
from .chat import Camera, Message
from .vlm import Vlm

MOST_TOKENS = 4096
PICTURES_KEPT = 256


@dataclass
class Reply:
    text: str = ''
    ended: bool = False
    # For each token said, the likeliest tokens with their log-probabilities; the first is the one said.
    tops: list[list[tuple[str, float]]] = field(default_factory=list)
    # For each cell of the picture, row by row; they add up to 1.
    attention: list[float] | None = None


# For all models together, since fine-tuning leaves the vision encoder as it is.
_features: OrderedDict[tuple[str, bytes], Tensor] = OrderedDict()


class Answerer:
    """Keeps what it computed for the last prompt, so that another question about its picture costs little."""

    def __init__(self, vlm: Vlm) -> None:
        self.vlm, self._eyes = vlm, f'{vlm.eyes} {vlm.model.dtype}'
        self._about: object = None
        self._tokens: list[int] = []
        self._cache: Any = None
        # The fast kernels do not return attention weights.
        vlm.model.model.text_model.set_attn_implementation('eager')

    @torch.no_grad()
    def answer(self, messages: list[Message], picture: bytes | None, camera: Camera | None, max_tokens: int) -> Reply:
        vlm = self.vlm
        prompt = [token for token, _ in vlm.tokens_of(messages, camera)]
        if len(prompt) + max_tokens > MOST_TOKENS:
            raise InputError(f'The prompt and max_tokens come to over {MOST_TOKENS} tokens; shorten them.')
        features = self._see(picture) if picture else None
        embedded = vlm.embed(torch.tensor(prompt, device=vlm.device), features, camera)
        known = len(commonprefix([self._tokens, prompt[:-1]])) if self._about == (picture, camera) else 0
        cache, self._about = self._cache if known else None, None
        if cache:
            cache.crop(known)

        reply, said, fresh = Reply(), list[int](), embedded[known:]
        while len(said) < max_tokens:
            first = features is not None and not said
            output = vlm.model.model.text_model(
                inputs_embeds=fresh[None], past_key_values=cache, use_cache=True, output_attentions=first
            )
            cache = output.past_key_values
            if first:
                reply.attention = _attention_on(torch.tensor(prompt) == vlm.picture_token, output.attentions)
            logprobs, tokens = vlm.model.lm_head(output.last_hidden_state[0, -1]).float().log_softmax(-1).topk(20)
            if tokens[0] == vlm.end_token:
                reply.ended = True
                break
            said.append(int(tokens[0]))
            words = [vlm.tokenizer.decode([token]) for token in tokens.tolist()]
            reply.tops.append(list(zip(words, logprobs.tolist(), strict=True)))
            fresh = vlm.embed(tokens[:1], None, None)
        self._about, self._tokens, self._cache = (picture, camera), prompt, cache
        reply.text = vlm.tokenizer.decode(said)
        return reply

    def _see(self, picture: bytes) -> Tensor:
        key = (self._eyes, sha256(picture).digest())
        if key not in _features:
            try:
                _features[key] = self.vlm.see(picture)
            except OSError as error:
                raise InputError('The picture cannot be decoded; send a JPEG or a PNG.') from error
        _features.move_to_end(key)
        if len(_features) > PICTURES_KEPT:
            _features.popitem(last=False)
        return _features[key]


def _attention_on(is_picture: Tensor, layers: tuple[Tensor, ...]) -> list[float]:
    """The last token's attention, over all heads. The first third of the layers is skipped: it ignores the question."""
    weights = torch.stack([layer[0, :, -1].float().cpu() for layer in layers[len(layers) // 3 :]]).sum((0, 1))
    return [round(share, 5) for share in (weights[is_picture] / weights[is_picture].sum()).tolist()]
