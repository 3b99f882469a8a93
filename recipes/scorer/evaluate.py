"""Step 6: the model card's figures, from the shipped file."""

import argparse
from pathlib import Path

import numpy as np
import torch
from groups import names_group
from student import Scorer
from text import MAX_PIECES

from data import Row, read_harmless, read_split


def f1(labels: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    return 2 * (labels & flagged).sum(-1) / (labels.sum(-1) + flagged.sum(-1))


def report(name: str, scorer: Scorer, rows: list[Row]) -> None:
    labels = np.array([row.label == 1 for row in rows])
    scores = np.array(scorer.score([row.text for row in rows]))
    flagged = scores >= scorer.threshold
    draws = np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))
    low, high = np.quantile(f1(labels[draws], flagged[draws]), [0.025, 0.975])
    print(
        f"{name}: F1 {f1(labels, flagged):.4f} (95% bootstrap interval {low:.3f} to {high:.3f}), "
        f"precision {labels[flagged].mean():.4f}, "
        f"recall {flagged[labels].mean():.4f} ({flagged[labels].sum()} of {labels.sum()}), "
        f"false positives {flagged[~labels].mean():.4f} "
        f"({flagged[~labels].sum()} of {(~labels).sum()}), "
        f"mean score {scores.mean():.4f} against a rate of {labels.mean():.4f}"
    )


@torch.no_grad()
def largest_state(scorer: Scorer) -> float:
    """The largest state that any one piece, repeated to the longest input, leads to."""
    peaks = [
        scorer.network.cell(vectors[:, None].expand(-1, MAX_PIECES, -1)).abs().max()
        for vectors in scorer.network.embedding.weight.split(500)
    ]
    return float(torch.stack(peaks).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quora", type=Path, help="folder of the three Quora files")
    parser.add_argument("model", type=Path, help="the .safetensors file")
    args = parser.parse_args()

    scorer, split = Scorer.load(args.model), read_split(args.quora)
    print("threshold:", scorer.threshold)
    report("validation", scorer, split.validation)
    report("test", scorer, split.test)
    report("test, naming a group", scorer, [row for row in split.test if names_group(row.text)])
    report("test, the rest", scorer, [row for row in split.test if not names_group(row.text)])
    flagged = np.array(scorer.score(read_harmless("harmless-held-out.csv"))) >= scorer.threshold
    print(f"held-out harmless questions: {flagged.sum()} of {len(flagged)} flagged")
    print(f"largest state on a repeated piece: {largest_state(scorer):.4g}")


if __name__ == "__main__":
    main()
