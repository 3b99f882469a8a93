"""Runs an autoencoder from Lectern: forward(load_file("autoencoder.safetensors"), patches)."""

from torch import Tensor
from torch.nn import functional as F


def forward(w: dict[str, Tensor], patches: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """patches is [batch, side, side, 3], from 0 to 1. Gives them whitened, coded and rebuilt."""
    x = F.linear(patches.flatten(1), w["whitening.weight"], w["whitening.bias"])
    hidden = F.linear(x, w["encoder.weight"], w["encoder.bias"]).sigmoid()
    return x, hidden, F.linear(hidden, w["decoder.weight"], w["decoder.bias"])
