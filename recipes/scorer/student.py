"""The shipped network, a Light GRU with swish, and its file format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from text import Tokeniser
from torch import Tensor, nn
from torch.nn import functional

PADDING = -1


def pad(sequences: Sequence[Sequence[int]], steps: int | None = None) -> Tensor:
    """[count, steps] piece numbers, cut or filled with `PADDING`; by default, the longest's."""
    steps = steps or max(1, *map(len, sequences))
    real = np.arange(steps) < np.array([len(pieces) for pieces in sequences])[:, None]
    table = np.full(real.shape, PADDING, dtype=np.int64)
    table[real] = np.fromiter(chain.from_iterable(pieces[:steps] for pieces in sequences), np.int64)
    return torch.from_numpy(table)


class LightGru(nn.Module):
    """A GRU without the reset gate (Ravanelli et al., 2018), here with swish and no batch norm."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.input = nn.Linear(inputs, 2 * width)
        self.recurrent = nn.Linear(width, 2 * width, bias=False)

    def forward(self, vectors: Tensor) -> Tensor:
        """[batch, steps, inputs] to the states, [batch, steps, width]."""
        state = vectors.new_zeros(len(vectors), self.recurrent.in_features)
        states = []
        for projected in self.input(vectors.transpose(0, 1)).unbind():
            update, candidate = (projected + self.recurrent(state)).chunk(2, dim=1)
            state = torch.lerp(functional.silu(candidate), state, torch.sigmoid(update))
            states.append(state)
        return torch.stack(states, dim=1)


class Student(nn.Module):
    """Piece vectors, a Light GRU, the maximum over time, one logit."""

    def __init__(self, pieces: int, vector_size: int = 64, width: int = 128) -> None:
        super().__init__()
        self.embedding = nn.Embedding(pieces, vector_size)
        self.cell = LightGru(vector_size, width)
        self.output = nn.Linear(width, 1)

    def forward(self, pieces: Tensor, dropout: float = 0.0) -> Tensor:
        """[batch, steps] padded piece numbers to [batch] logits."""
        vectors = functional.dropout(self.embedding(pieces.clamp(min=0)), dropout)
        states = self.cell(vectors).masked_fill((pieces == PADDING)[..., None], -torch.inf)
        return self.output(states.max(dim=1).values).squeeze(1)


@dataclass
class Scorer:
    """A student with its vocabulary and threshold: all that the shipped file holds."""

    network: Student
    tokeniser: Tokeniser
    threshold: float

    @classmethod
    def load(cls, path: Path | str) -> "Scorer":
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
        tensors = load_file(path)
        pieces, vector_size = tensors["embedding.weight"].shape
        network = Student(pieces, vector_size, tensors["output.weight"].shape[1])
        network.load_state_dict(tensors)
        tokeniser = Tokeniser(metadata["vocabulary"].split("\n"))
        return cls(network, tokeniser, float(metadata["threshold"]))

    def save(self, path: Path | str) -> None:
        tensors = {name: tensor.half().cpu() for name, tensor in self.network.state_dict().items()}
        metadata = {
            "format": "1",
            "activation": "swish",
            "threshold": str(self.threshold),
            "vocabulary": "\n".join(self.tokeniser.vocabulary),
        }
        save_file(tensors, path, metadata)

    @torch.no_grad()
    def logits(self, texts: Sequence[str]) -> Tensor:
        sequences = [self.tokeniser.encode(text) for text in texts]
        if not all(sequences):
            raise ValueError(f"text {sequences.index([])} has no letters or digits to score")
        device = self.network.output.weight.device
        batches = (sequences[start : start + 512] for start in range(0, len(sequences), 512))
        return torch.cat([self.network(pad(batch).to(device)) for batch in batches]).cpu()

    def score(self, texts: Sequence[str]) -> list[float]:
        """The calibrated probability that each text, as typed, is insincere."""
        return torch.sigmoid(self.logits(texts)).tolist()
