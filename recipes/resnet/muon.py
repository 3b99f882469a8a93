"""Muon (Jordan et al., 2024): momentum, made orthogonal before it is applied."""

from collections import defaultdict

import torch
from torch import Tensor

MOMENTUM = 0.9


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push every singular value of [count, rows, columns] towards 1, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x


def as_matrix(kernel: Tensor) -> Tensor:
    """A channels-last kernel seen as [outputs, everything else], sharing its memory."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


class Muon:
    """Steps kernels of one shape together, since a deep net has many small ones.

    Each kernel comes with a gain on its step. `step_size` is a tensor so that it can change under
    a recorded CUDA graph.
    """

    def __init__(
        self, kernels: list[tuple[Tensor, float]], step_size: Tensor, decay: float
    ) -> None:
        self.step_size, self.decay = step_size, decay
        self.groups: dict[tuple[int, int, float], list[Tensor]] = defaultdict(list)
        for kernel, gain in kernels:
            rows, columns = as_matrix(kernel).shape
            self.groups[rows, columns, gain].append(kernel)
        self.velocities = {
            key: step_size.new_zeros(len(group), *key[:2]) for key, group in self.groups.items()
        }

    @torch.no_grad()
    def step(self) -> None:
        for (rows, columns, gain), group in self.groups.items():
            weights = [as_matrix(kernel) for kernel in group]
            gradients = torch.stack([as_matrix(k.grad) for k in group if k.grad is not None])
            velocity = self.velocities[rows, columns, gain].lerp_(gradients, 1 - MOMENTUM)
            direction = orthogonalise(gradients.lerp_(velocity, MOMENTUM))
            change = torch.stack(weights).mul_(self.decay)
            change.add_(direction, alpha=gain * max(1, rows / columns) ** 0.5)
            torch._foreach_sub_(weights, change.mul_(self.step_size).unbind())
