"""Step 4: train the student on the teacher's scores, and calibrate it."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from finetune import DEVICE
from metrics import best_threshold, platt, summary
from student import Scorer, Student
from text import Tokeniser
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from data import Row, read_split, split_harmless

BATCH = 2048
STEP_SIZE = 5e-3
DROPOUT = 0.05
LABEL_WEIGHT = 0.3


class FromFeatures(nn.Module):
    """A piece's vector is a projection of the teacher's features plus a part of its own.

    The projection carries what common pieces teach over to rare ones.
    """

    features: Tensor

    def __init__(self, features: Tensor, size: int) -> None:
        super().__init__()
        self.register_buffer("features", features)
        self.projection = nn.Linear(features.shape[1], size, bias=False)

    def forward(self, own: Tensor) -> Tensor:
        return own + 0.3 * self.projection(self.features)


def replayed(step: Callable[[], None]) -> Callable[[], None]:
    """Record a step as a CUDA graph: a loop over time is hundreds of tiny kernels."""
    if DEVICE.type != "cuda":
        return step
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return graph.replay


def train(pool: dict[str, Any], steps: int, temperature: float, harmless_share: float) -> Student:
    """The pool's rows are the real questions, then the harmless ones, then the made-up ones."""
    pieces = pool["pieces"].to(DEVICE).long()
    real, harmless = len(pool["labels"]), pool["harmless"]
    targets = torch.sigmoid(pool["logits"].to(DEVICE).float() / temperature)
    targets[:real].lerp_(pool["labels"].to(DEVICE).float(), LABEL_WEIGHT)
    targets[real : real + harmless] *= 1 - LABEL_WEIGHT
    draws = torch.randint(len(pieces), (steps, BATCH), device=DEVICE)
    extra = round(harmless_share * BATCH)
    draws[:, :extra] = torch.randint(real, real + harmless, (steps, extra), device=DEVICE)

    student = Student(len(pool["vocabulary"]))
    nn.init.zeros_(student.embedding.weight)
    vectors = FromFeatures(pool["features"].float(), student.embedding.embedding_dim)
    parametrize.register_parametrization(student.embedding, "weight", vectors)
    student.to(DEVICE)
    step_size, batch = torch.zeros((), device=DEVICE), draws[0].clone()
    optimiser = torch.optim.AdamW(
        student.parameters(), step_size, (0.9, 0.98), weight_decay=0.05, fused=True, capturable=True
    )

    def step() -> None:
        optimiser.zero_grad()
        logits = student(pieces[batch], DROPOUT) / temperature
        functional.binary_cross_entropy_with_logits(logits, targets[batch]).backward()
        nn.utils.clip_grad_norm_(student.parameters(), 0.5)
        optimiser.step()

    torch.backends.cuda.matmul.allow_tf32 = True
    run = replayed(step)
    for number, draw in enumerate(draws):
        step_size.fill_(STEP_SIZE * min((number + 1) / 200, 1 - number / steps))
        batch.copy_(draw)
        run()
    torch.backends.cuda.matmul.allow_tf32 = False
    parametrize.remove_parametrizations(student.embedding, "weight")
    return student


@torch.no_grad()
def calibrate(scorer: Scorer, validation: list[Row]) -> None:
    """Fold Platt scaling into the output layer, round to f16, and then choose the threshold."""
    texts, labels = [row.text for row in validation], [row.label for row in validation]
    slope, offset = platt(labels, scorer.logits(texts).numpy())
    scorer.network.output.weight.mul_(slope)
    scorer.network.output.bias.mul_(slope).add_(offset)
    scorer.network.half().float()
    scores = np.array(scorer.score(texts))
    scorer.threshold = round(best_threshold(labels, scores)[0], 5)
    print("student, validation:", summary(labels, scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quora", type=Path, help="folder of the three Quora files")
    parser.add_argument("work", type=Path, help="folder for intermediate files")
    parser.add_argument("output", type=Path, help="the .safetensors file to write")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--temperature", type=float, default=1.0)
    parser.add_argument("--harmless-share", type=float, default=0.01)
    args = parser.parse_args()
    torch.manual_seed(0)

    pool = torch.load(args.work / "pool.pt")
    student = train(pool, args.steps, args.temperature, args.harmless_share)
    scorer = Scorer(student, Tokeniser(pool["vocabulary"]), threshold=0.5)
    calibrate(scorer, read_split(args.quora).validation)
    scorer.save(args.output)
    flagged = np.array(scorer.score(split_harmless()[1])) >= scorer.threshold
    print(f"harmless questions kept back: {flagged.sum()} of {len(flagged)} flagged")


if __name__ == "__main__":
    main()
