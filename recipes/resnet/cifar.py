"""CIFAR-10's official binary batches, and the changes made to training images."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
TRAINING_FILES = [f"data_batch_{number}.bin" for number in range(1, 6)]
TEST_FILES = ["test_batch.bin"]
MEAN = (0.4914, 0.4822, 0.4465)
STD = (0.2023, 0.1994, 0.2010)
SHIFT = 4
JITTER = 0.2
CUT_OUT = 12


def read(folder: Path, names: list[str]) -> tuple[Tensor, Tensor]:
    """[count, 3, 32, 32] images from 0 to 1, and [count] labels."""
    raw = np.concatenate([np.fromfile(folder / name, np.uint8) for name in names])
    records = torch.from_numpy(raw).view(-1, 3073).to(DEVICE)
    return records[:, 1:].reshape(-1, 3, 32, 32) / 255, records[:, 0].long()


def scale(images: Tensor) -> Tensor:
    mean, std = images.new_tensor([MEAN, STD])[..., None, None]
    return (images - mean) / std


def shift(images: Tensor) -> Tensor:
    padded = functional.pad(images, (SHIFT,) * 4, mode="reflect")
    windows = padded.unfold(2, 32, 1).unfold(3, 32, 1)  # [count, 3, top, left, 32, 32]
    top, left = torch.randint(2 * SHIFT + 1, (2, len(images)), device=DEVICE)
    return windows[torch.arange(len(images), device=DEVICE), :, top, left]


def jitter(images: Tensor) -> Tensor:
    """Change saturation, contrast and brightness."""
    factors = images.new_empty(3, len(images), 1, 1, 1).uniform_(1 - JITTER, 1 + JITTER)
    images = torch.lerp(images.mean(1, keepdim=True), images, factors[0])
    images = torch.lerp(images.mean((1, 2, 3), keepdim=True), images, factors[1])
    return (images * factors[2]).clamp(0, 1)


def squares(sides: Tensor) -> Tensor:
    """[count, 1, 32, 32] masks, each a square of the given side around a random point."""
    centres = 32 * torch.rand(2, len(sides), 1, device=DEVICE)
    rows, columns = (torch.arange(32, device=DEVICE) + 0.5 - centres).abs() < sides[:, None] / 2
    return rows[:, None, :, None] & columns[:, None, None, :]


def augment(images: Tensor, labels: Tensor, epoch: int, mix_share: float) -> tuple[Tensor, Tensor]:
    """One shuffled epoch, with [count, 10] targets.

    Each image is mirrored on every other epoch. `mix_share` of them get a square of another image
    and that share of its label (CutMix); the others get a blank square (cut-out).
    """
    order = torch.randperm(len(images), device=DEVICE)
    images, targets = images[order], functional.one_hot(labels[order], 10).float()
    mirrored = ((order + epoch) % 2 == 0)[:, None, None, None]
    images = scale(jitter(shift(torch.where(mirrored, images.flip(3), images))))
    mixed = torch.rand(len(images), device=DEVICE) < mix_share
    pasted = squares(mixed * 32 * torch.rand(len(images), device=DEVICE).sqrt())
    blanked = squares(~mixed * CUT_OUT)
    images = torch.where(pasted, images.roll(1, 0), images).masked_fill(blanked, 0)
    return images, torch.lerp(targets, targets.roll(1, 0), pasted.float().mean((2, 3)))
