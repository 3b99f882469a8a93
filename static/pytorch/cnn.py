"""Runs a small CNN from Lectern: forward(load_file("cnn.safetensors"), x)."""

from torch import Tensor
from torch.nn import functional as F


def forward(w: dict[str, Tensor], x: Tensor) -> Tensor:
    """x is [batch, 3, 32, 32] for pictures, or [batch, 1, 128, 1] for spectra, standardised."""
    pool = (2, 2) if x.shape[3] > 1 else (2, 1)
    for name in ["conv1", "conv2"]:
        x = F.max_pool2d(F.conv2d(x, w[f"{name}.weight"], w[f"{name}.bias"]).relu(), pool)
    return F.linear(x.permute(0, 2, 3, 1).flatten(1), w["output.weight"], w["output.bias"])
