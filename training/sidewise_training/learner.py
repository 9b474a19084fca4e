"""What is trained: LoRA on the language model, and the pose adapter if there is one."""

from collections import defaultdict

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn

from .data import Features, Lesson
from .packing import Packed, pack
from .vlm import Vlm

LORA_TARGETS = r'.*text_model.*\.(q|k|v|o|down)_proj'
MOST_TOKENS = 2048


class Learner(nn.Module):
    def __init__(self, vlm: Vlm, rank: int) -> None:
        super().__init__()
        self.vlm, self.features, self.adapter = vlm, Features(vlm), vlm.adapter
        self.lora = get_peft_model(vlm.model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=LORA_TARGETS))

    @property
    def trained(self) -> dict[str, nn.Parameter]:
        return {name: part for name, part in self.named_parameters() if part.requires_grad}

    def forward(self, lesson: Lesson) -> Tensor:
        logits, packed = self._predict(lesson)
        return nn.functional.cross_entropy(logits, packed.wanted.to(logits.device), reduction='sum') / len(
            lesson.examples
        )

    @torch.no_grad()
    def validate(self, lessons: list[Lesson]) -> tuple[float, dict[str, float]]:
        """The loss, and for each measure the share of answers that are exactly right."""
        total, marks = 0.0, defaultdict(list)
        for lesson in lessons:
            logits, packed = self._predict(lesson)
            total += float(nn.functional.cross_entropy(logits.cpu(), packed.wanted, reduction='sum'))
            wrong = set(packed.conversation[logits.argmax(-1).cpu() != packed.wanted].tolist())
            for number, example in enumerate(lesson.examples):
                marks[example.measure].append(number not in wrong)
        count = sum(map(len, marks.values()))
        return total / count, {measure: sum(right) / len(right) for measure, right in marks.items()}

    def merge(self) -> Vlm:
        self.vlm.model = self.lora.merge_and_unload()
        return self.vlm

    def _predict(self, lesson: Lesson) -> tuple[Tensor, Packed]:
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
            ).last_hidden_state[0]
            return vlm.model.lm_head(hidden[packed.after.to(device)]).float(), packed
