"""What is trained: LoRA on the language model, and the pose adapter if there is one."""

import math
from collections import defaultdict

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn

from .attention import PLAIN_ATTENTION
from .coaching import ruler_loss, softened
from .data import Features, Lesson
from .numbers import metres_in, numbers_near
from .packing import Packed, pack
from .prediction import Prediction
from .vlm import Vlm
from .wiring import answering_layer

MOST_TOKENS = 2048
# The measure whose answers stay as they were, for this many of the likeliest tokens.
KEPT, KEPT_TOKENS = 'naming', 3


def _targets_in(vlm: Vlm) -> str:
    """A wired model is trained only above its wiring, since a change below sends questions down other routes."""
    first = answering_layer(vlm.pointing_heads) + 1 if vlm.pointing_heads else 0
    layers = '|'.join(map(str, range(first, vlm.model.config.text_config.num_hidden_layers)))
    return rf'.*text_model\.layers\.({layers})\..*\.(q|k|v|o|down)_proj'


class Learner(nn.Module):
    def __init__(self, vlm: Vlm, rank: int) -> None:
        super().__init__()
        self.vlm, self.features, self.adapter = vlm, Features(vlm), vlm.adapter
        self.lora = get_peft_model(vlm.model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=_targets_in(vlm)))
        # It serves training only, and is not part of the model.
        self.ruler = nn.Linear(vlm.model.config.text_config.hidden_size, 1, device=vlm.device)
        nn.init.zeros_(self.ruler.weight)
        nn.init.zeros_(self.ruler.bias)
        vlm.model.model.text_model.set_attn_implementation(PLAIN_ATTENTION)
        if vlm.device.type == 'cpu' and vlm.model.dtype == torch.bfloat16:
            vlm.model.model.vision_model.set_attn_implementation(PLAIN_ATTENTION)

    @property
    def trained(self) -> dict[str, nn.Parameter]:
        return {name: part for name, part in self.named_parameters() if part.requires_grad}

    def forward(self, lesson: Lesson) -> Tensor:
        seen = self.predict(lesson)
        if all(example.measure == KEPT for example in lesson.examples):
            return self._drift(lesson, seen)
        total = self._word_loss(lesson, seen) + ruler_loss(self.ruler, lesson, seen)
        return total / len(lesson.examples)

    @torch.no_grad()
    def validate(self, lessons: list[Lesson]) -> tuple[float, dict[str, float]]:
        """The loss, and for each measure the share of answers that are exactly right."""
        total, marks = 0.0, defaultdict(list)
        for lesson in lessons:
            packed, logits, *_ = self.predict(lesson)
            total += float(nn.functional.cross_entropy(logits.cpu(), packed.wanted, reduction='sum'))
            wrong = set(packed.conversation[logits.argmax(-1).cpu() != packed.wanted].tolist())
            for number, example in enumerate(lesson.examples):
                marks[example.measure].append(number not in wrong)
        count = sum(map(len, marks.values()))
        return total / count, {measure: sum(right) / len(right) for measure, right in marks.items()}

    def merge(self) -> Vlm:
        self.vlm.model = self.lora.merge_and_unload()
        return self.vlm

    def _drift(self, lesson: Lesson, seen: Prediction) -> Tensor:
        """How far each answer's first token has moved from the untrained model's. The node weighs log-odds, also
        those of a sure answer, which a divergence would let drift."""
        firsts = [int(seen.rows_of(number)[0]) for number in range(len(lesson.examples))]
        with torch.no_grad(), self.lora.disable_adapter():
            before, tokens = self.predict(lesson).logits[firsts].log_softmax(-1).topk(KEPT_TOKENS)
        after = seen.logits[firsts].log_softmax(-1).gather(1, tokens)
        return nn.functional.smooth_l1_loss(after, before, beta=0.5)

    def _word_loss(self, lesson: Lesson, seen: Prediction) -> Tensor:
        wanted = torch.zeros(seen.logits.shape).scatter_(1, seen.packed.wanted[:, None], 1.0)
        for number, example in enumerate(lesson.examples):
            if metres := metres_in(example):
                self._spread(wanted, seen.rows_of(number), seen.packed, metres)
        return nn.functional.cross_entropy(
            softened(lesson, seen, self.vlm), wanted.to(self.vlm.device), reduction='sum'
        )

    def _spread(self, wanted: Tensor, rows: Tensor, packed: Packed, metres: float) -> None:
        """Gives each token of a distance its probability among the near numbers that begin the same way."""
        near = [self.vlm.answer_tokens(one) for one in numbers_near(metres)]
        for place, row in enumerate(rows):
            if near:
                following = torch.tensor([tokens[place] for tokens in near])
                wanted[row] = following.bincount(minlength=wanted.shape[1]) / len(near)
            near = [one for one in near if one[place] == packed.wanted[row] != self.vlm.end_token]

    def predict(self, lesson: Lesson) -> Prediction:
        vlm, device = self.vlm, self.vlm.device
        packed = pack([vlm.tokens_of(example.messages, lesson.camera)[:MOST_TOKENS] for example in lesson.examples])
        features = self.features.of(lesson.picture) if lesson.picture else None
        embedded = vlm.embed(packed.tokens.to(device), features, lesson.camera)
        mask = torch.zeros(packed.visible.shape, dtype=embedded.dtype).masked_fill(~packed.visible, -math.inf)
        with torch.autocast(device.type, torch.bfloat16, enabled=embedded.dtype == torch.bfloat16):
            output = vlm.model.model.text_model(
                inputs_embeds=embedded[None],
                attention_mask=mask[None, None].to(device),
                position_ids=packed.positions[None].to(device),
                use_cache=False,
                output_hidden_states=True,
                output_attentions=True,
            )
            hidden = output.last_hidden_state[0, packed.after.to(device)]
            return Prediction(
                packed, vlm.model.lm_head(hidden).float(), hidden, output.hidden_states, output.attentions
            )
