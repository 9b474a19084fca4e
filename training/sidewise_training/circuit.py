"""Makes attention heads carry numbers from token to token, as a LoRA. Only what a head reads is fitted."""

from collections import defaultdict
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .pose import rms_of

# Against the mean square of a normalised state's channels, which is 1.
RIDGE = 1e-3
# The rotary embedding hardly turns this many pairs of a key's channels, so they match at any distance.
SLOW_PAIRS = 4
# About the size of a key's own channels, so that the heads that share it hardly notice.
KEY_SIZE = 2.0


class Head(NamedTuple):
    layer: int
    number: int


def reader_of(states: Tensor, wanted: Tensor) -> Tensor:
    """By least squares, the direction along which normalised states give these numbers. NaN is left free."""
    rows, wanted = (states / rms_of(states))[~wanted.isnan()], wanted[~wanted.isnan()]
    # The few tokens that have a number weigh as much as all the others.
    is_set = wanted != 0
    weighted = rows.T / torch.where(is_set, is_set.sum(), (~is_set).sum())
    ridge = 2 * RIDGE * torch.eye(rows.shape[1])
    reader: Tensor = torch.linalg.solve((weighted @ rows + ridge).double(), (weighted @ wanted).double())
    return reader.float()


def quiet_directions(states: Tensor, count: int) -> Tensor:
    """The rows are directions that these states hardly use, so a number written there can be read again."""
    rows = states / rms_of(states)
    directions: Tensor = torch.linalg.eigh(rows.T @ rows).eigenvectors.T[:count]
    return directions


class Circuit:
    """Each route takes over a channel of a key and one of a value, those that the model uses least."""

    def __init__(self, model: Any, states: dict[int, Tensor]) -> None:
        self._layers, self._states = model.model.text_model.layers, states
        self._names = {module: name for name, module in model.named_modules()}
        config = model.config.text_config
        self._size = config.hidden_size // config.num_attention_heads
        self._sharing = config.num_attention_heads // config.num_key_value_heads
        self._changes: dict[nn.Module, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        self._taken: dict[nn.Module, set[int]] = defaultdict(set)

    def attend(self, head: Head, looking: Tensor, sought: Tensor, logits: float) -> None:
        """A token that reads 1 along `looking` gives this much more attention to one that reads 1 along `sought`."""
        attention = self._layers[head.layer].self_attn
        slow = [end - pair for end in (self._size // 2, self._size) for pair in range(1, SLOW_PAIRS + 1)]
        channel = self._replace(head, attention.k_proj, slow, KEY_SIZE * sought)
        self._add_row(
            head, attention.q_proj, head.number * self._size + channel, logits * self._size**0.5 / KEY_SIZE * looking
        )

    def sharpen(self, head: Head, times: float) -> None:
        """Multiplies the head's own attention logits."""
        query = self._layers[head.layer].self_attn.q_proj
        for row in range(head.number * self._size, (head.number + 1) * self._size):
            self._add_row(head, query, row, (times - 1) * query.weight[row].float().cpu() * self._gains(head))

    def carry(self, head: Head, read: Tensor, written: Tensor) -> None:
        """What the attended tokens read along `read`, times `written`, is added to the state of the one that looks."""
        attention = self._layers[head.layer].self_attn
        channel = self._replace(head, attention.v_proj, list(range(self._size)), read)
        column = nn.functional.one_hot(torch.tensor(head.number * self._size + channel), len(written)).float()
        self._changes[attention.o_proj].append((written, column))

    def lora(self) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = {}
        for layer, changes in self._changes.items():
            ups, downs = map(torch.stack, zip(*changes, strict=True))
            weights |= {f'{self._names[layer]}.up': ups.T.contiguous(), f'{self._names[layer]}.down': downs}
        return weights

    def _gains(self, head: Head) -> Tensor:
        gains: Tensor = self._layers[head.layer].input_layernorm.weight.float().cpu()
        return gains

    def _add_row(self, head: Head, projection: nn.Linear, row: int, reader: Tensor) -> None:
        chosen = nn.functional.one_hot(torch.tensor(row), projection.out_features).float()
        self._changes[projection].append((chosen, reader / self._gains(head)))

    def _replace(self, head: Head, projection: nn.Linear, channels: list[int], reader: Tensor) -> int:
        first: int = head.number // self._sharing * self._size
        free = [first + channel for channel in channels if first + channel not in self._taken[projection]]
        weights, states = projection.weight.float().cpu() * self._gains(head), self._states[head.layer]
        row: int = free[int((states / rms_of(states) @ weights[free].T).std(0).argmin())]
        self._taken[projection].add(row)
        self._add_row(head, projection, row, reader - weights[row])
        return row - first
