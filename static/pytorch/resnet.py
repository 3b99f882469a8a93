"""Runs a small ResNet from Lectern: forward(load_file("residual-8.safetensors"), x, …)."""

from torch import Tensor
from torch.nn import functional as F


def conv(w: dict[str, Tensor], block: str, number: int, x: Tensor, stride: int) -> Tensor:
    name, norm = f"{block}conv{number}", f"{block}bn{number}"
    weight = w[f"{name}.weight"]
    x = F.conv2d(x, weight, w.get(f"{name}.bias"), stride, weight.shape[2] // 2)
    if f"{norm}.weight" in w:
        parts = ["running_mean", "running_var", "weight", "bias"]
        x = F.batch_norm(x, *(w[f"{norm}.{part}"] for part in parts))
    return x


def forward(w: dict[str, Tensor], x: Tensor, stride: int = 2, residual: bool = True) -> Tensor:
    """x is [batch, 3, 32, 32], standardised. stride and residual are the spec's."""
    x = conv(w, "", 1, x, stride).relu()
    for stage in [1, 2, 3]:
        for unit in range(18):
            block, halves = f"layer{stage}.{unit}.", stage > 1 and unit == 0
            if f"{block}conv1.weight" in w:
                y = conv(w, block, 2, conv(w, block, 1, x, 1 + halves).relu(), 1)
                if halves:
                    x = F.pad(x[:, :, ::2, ::2], (0, 0, 0, 0, x.shape[1] // 2, x.shape[1] // 2))
                x = (y + x if residual else y).relu()
    return F.linear(x.mean((2, 3)), w["linear.weight"], w["linear.bias"])
