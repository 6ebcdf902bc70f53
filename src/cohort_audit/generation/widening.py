"""Float32 arithmetic on weights that stay in the precision in which they were published."""

import numpy as np
import torch

# A block of this many float32 weights stays in the processor's cache while it is multiplied.
_BLOCK = 1 << 21


class WideningLinear(torch.nn.Module):
    """A linear layer that widens its weights a block at a time, which halves a model's memory."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        # Plain tensors, which `Module.float` leaves as they are.
        self._blocks = torch.split(layer.weight.detach(), max(1, _BLOCK // layer.in_features))
        self._outputs = layer.out_features
        self.bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        columns = inputs.detach().flatten(end_dim=-2).numpy().T
        products = torch.empty(self._outputs, columns.shape[1])
        widened = torch.empty(self._blocks[0].shape)
        for block, product in zip(self._blocks, torch.split(products, len(widened)), strict=True):
            # NumPy's product is up to twice as fast as PyTorch's on AMD processors.
            np.matmul(widened[: len(block)].copy_(block).numpy(), columns, out=product.numpy())
        outputs = products.T.contiguous().view(*inputs.shape[:-1], self._outputs)
        return outputs if self.bias is None else outputs + self.bias


def widen(model: torch.nn.Module) -> None:
    """Make the model compute in float32."""
    for name, layer in list(model.named_modules()):
        if type(layer) is torch.nn.Linear:
            model.set_submodule(name, WideningLinear(layer))
    model.float()
