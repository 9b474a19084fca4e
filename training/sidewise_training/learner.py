"""What is trained: LoRA on the language model, and the pose adapter if there is one."""

import math
from collections import defaultdict

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn

from .data import Features, Lesson
from .numbers import metres_in, numbers_near
from .packing import Packed, pack
from .vlm import Vlm

LORA_TARGETS = r'.*text_model.*\.(q|k|v|o|down)_proj'
MOST_TOKENS = 2048
RULER_WEIGHT = 3.0


class Learner(nn.Module):
    def __init__(self, vlm: Vlm, rank: int) -> None:
        super().__init__()
        self.vlm, self.features, self.adapter = vlm, Features(vlm), vlm.adapter
        self.lora = get_peft_model(vlm.model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=LORA_TARGETS))
        # Reads a distance's logarithm from the hidden state. Digits say little about how far off an answer is, and
        # this says it at once. It serves training only, and is not part of the model.
        self.ruler = nn.Linear(vlm.model.config.text_config.hidden_size, 1, device=vlm.device)
        nn.init.zeros_(self.ruler.weight)
        nn.init.zeros_(self.ruler.bias)

    @property
    def trained(self) -> dict[str, nn.Parameter]:
        return {name: part for name, part in self.named_parameters() if part.requires_grad}

    def forward(self, lesson: Lesson) -> Tensor:
        hidden, logits, packed = self._predict(lesson)
        wanted = torch.zeros(logits.shape).scatter_(1, packed.wanted[:, None], 1.0)
        before_digits, log_metres = [], []
        for number, example in enumerate(lesson.examples):
            rows = (packed.conversation == number).nonzero()[:, 0]
            if (metres := metres_in(example)) and len(rows) > 1:
                self._spread(wanted, rows, packed, metres)
                # An answer's first token is a space.
                before_digits.append(int(rows[1]))
                log_metres.append(math.log(metres))
        words = nn.functional.cross_entropy(logits, wanted.to(logits.device), reduction='sum')
        guessed, true = self.ruler(hidden[before_digits].float())[:, 0], torch.tensor(log_metres, device=logits.device)
        sizes = nn.functional.smooth_l1_loss(guessed, true, reduction='sum', beta=0.1)
        return (words + RULER_WEIGHT * sizes) / len(lesson.examples)

    @torch.no_grad()
    def validate(self, lessons: list[Lesson]) -> tuple[float, dict[str, float]]:
        """The loss, and for each measure the share of answers that are exactly right."""
        total, marks = 0.0, defaultdict(list)
        for lesson in lessons:
            _, logits, packed = self._predict(lesson)
            total += float(nn.functional.cross_entropy(logits.cpu(), packed.wanted, reduction='sum'))
            wrong = set(packed.conversation[logits.argmax(-1).cpu() != packed.wanted].tolist())
            for number, example in enumerate(lesson.examples):
                marks[example.measure].append(number not in wrong)
        count = sum(map(len, marks.values()))
        return total / count, {measure: sum(right) / len(right) for measure, right in marks.items()}

    def merge(self) -> Vlm:
        self.vlm.model = self.lora.merge_and_unload()
        return self.vlm

    def _spread(self, wanted: Tensor, rows: Tensor, packed: Packed, metres: float) -> None:
        """Gives each token of a distance its probability among the near numbers that begin the same way."""
        near = [self.vlm.answer_tokens(one) for one in numbers_near(metres)]
        for place, row in enumerate(rows):
            if near:
                following = torch.tensor([tokens[place] for tokens in near])
                wanted[row] = following.bincount(minlength=wanted.shape[1]) / len(near)
            near = [one for one in near if one[place] == packed.wanted[row] != self.vlm.end_token]

    def _predict(self, lesson: Lesson) -> tuple[Tensor, Tensor, Packed]:
        """The hidden state and the logits before each token that is to be learnt."""
        vlm, device = self.vlm, self.vlm.device
        packed = pack([vlm.tokens_of(example.messages, lesson.camera)[:MOST_TOKENS] for example in lesson.examples])
        features = self.features.of(lesson.picture) if lesson.picture else None
        embedded = vlm.embed(packed.tokens.to(device), features, lesson.camera)
        with torch.autocast(device.type, torch.bfloat16, enabled=embedded.dtype == torch.bfloat16):
            hidden = vlm.model.model.text_model(
                inputs_embeds=embedded[None],
                attention_mask=packed.visible[None, None].to(device),
                position_ids=packed.positions[None].to(device),
                use_cache=False,
            ).last_hidden_state[0, packed.after.to(device)]
            return hidden, vlm.model.lm_head(hidden).float(), packed
