"""Runs a text CNN from Lectern: forward(load_file("cnn.safetensors"), pieces)."""

import torch
from torch import Tensor
from torch.nn import functional as F


def forward(w: dict[str, Tensor], pieces: list[int]) -> Tensor:
    """pieces are line numbers, from 0, in the metadata's "vocabulary"."""
    words = w["embedding.weight"][pieces].T
    peaks = []
    for height in [3, 4, 5]:
        x = F.pad(words, (0, max(0, height - len(pieces))))
        x = F.conv1d(x, w[f"conv{height}.weight"].transpose(1, 2), w[f"conv{height}.bias"])
        peaks.append(x.relu().amax(1))
    return F.linear(torch.cat(peaks), w["output.weight"], w["output.bias"])
