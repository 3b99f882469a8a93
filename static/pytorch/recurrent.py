"""Runs a recurrent network from Lectern: forward(load_file("gru.safetensors"), pieces, …)."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

Activation = Callable[[Tensor], Tensor]


def layer(w: dict[str, Tensor], name: str, x: Tensor, phi: Activation) -> Tensor:
    recurrent = w[f"{name}.recurrent.weight"]
    x = F.linear(x, w[f"{name}.input.weight"], w.get(f"{name}.input.bias"))
    if f"{name}.norm.weight" in w:
        parts = ["running_mean", "running_var", "weight", "bias"]
        x = F.batch_norm(x, *(w[f"{name}.norm.{part}"] for part in parts))
    width = recurrent.shape[1]
    h = c = torch.zeros(width)
    states = []
    for ux in x:
        *gates, last = (ux + recurrent @ h).split(width)
        gates = [gate.sigmoid() for gate in gates]
        if len(gates) == 3:  # LSTM
            c = gates[0] * phi(last) + gates[1] * c
            h = gates[2] * c.tanh()
        elif gates:  # GRU, or Light GRU
            if len(gates) == 2:
                last = (ux + recurrent @ (gates[1] * h))[-width:]
            h = gates[0] * h + (1 - gates[0]) * phi(last)
        else:
            h = phi(last)
        states.append(h)
    return torch.stack(states)


def forward(w: dict[str, Tensor], pieces: list[int], phi: Activation = F.silu) -> Tensor:
    """pieces are line numbers, from 0, in the metadata's "vocabulary". phi is its "activation"."""
    x = w["embedding.weight"][pieces]
    for name in ["cell", "cell2", "cell3"]:
        if f"{name}.input.weight" in w:
            states = [layer(w, name, x, phi)]
            if f"{name}_reverse.input.weight" in w:
                states.append(layer(w, f"{name}_reverse", x.flip(0), phi).flip(0))
            x = torch.cat(states, 1)
    return F.linear(x.amax(0), w["output.weight"], w["output.bias"])
