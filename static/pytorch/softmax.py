"""Runs a softmax classifier from Lectern: forward(load_file("pixels.safetensors"), x)."""

from torch import Tensor
from torch.nn import functional as F


def forward(w: dict[str, Tensor], x: Tensor) -> Tensor:
    """x is [batch, channels, side, side]: the standardised pixels, or pooled features."""
    return F.linear(x.permute(0, 2, 3, 1).flatten(1), w["output.weight"], w["output.bias"])
