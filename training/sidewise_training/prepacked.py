"""A question is a few dozen tokens, so on a CPU half of its time goes on rearranging weights. This does that once."""

import torch
from torch import Tensor, nn

USUAL_TOKENS = 20


class _Prepacked(nn.Module):
    def __init__(self, plain: nn.Linear) -> None:
        super().__init__()
        self.plain = plain
        self.packed = torch.ops.mkldnn._reorder_linear_weight(plain.weight, USUAL_TOKENS)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = (
            self.plain(inputs)
            if inputs.shape[-2] == 1
            else torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.plain.bias, 'none', [], '')
        )
        return outputs


def prepack(model: nn.Module) -> None:
    """For answering only: the model can then be neither trained nor saved."""
    if not torch.cpu._is_avx2_supported() or not torch.backends.mkldnn.is_available():
        return
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear) and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            model.set_submodule(name, _Prepacked(layer))
