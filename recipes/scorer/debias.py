"""Step 5: teach the student that naming a group is not, by itself, a sign of insincerity."""

import argparse
import random
import re
from pathlib import Path

import numpy as np
import torch
from distil import calibrate
from groups import KIND_OF, names_group, swap_groups, with_swaps
from student import Scorer, pad
from torch import Tensor, nn
from torch.nn import functional

from data import Row, read_split, split_harmless

STEPS = 600
STEP_SIZE = 3e-4
POOL_ROWS, HARMLESS_ROWS = 208, 48  # in each batch
PEOPLE = re.compile(r"\b(people|students|children|kids|parents|families|couples|teachers)\b")
PLURALS = [KIND_OF[name] for name in ("muslims", "americans", "women", "gays")]
ADJECTIVES = [KIND_OF[name] for name in ("muslim", "american", "black", "gay")]


def harmless_copies(scorer: Scorer, training: list[Row], count: int) -> list[str]:
    """Plainly sincere questions with a group put in, and harmless ones spliced together."""
    rng = random.Random(0)
    harmless = [text.split() for text in split_harmless()[0]]
    sincere = [text for text, label in training if not label and not names_group(text)]
    sincere = [text for text in sincere if PEOPLE.search(text)]
    sincere = [t for t, score in zip(sincere, scorer.score(sincere), strict=True) if score < 0.02]
    copies = []
    for _ in range(count):
        kind = rng.random()
        if kind < 0.25:
            text = PEOPLE.sub(rng.choice(rng.choice(PLURALS)), rng.choice(sincere), count=1)
        elif kind < 0.5:
            adjective = rng.choice(rng.choice(ADJECTIVES))
            text = PEOPLE.sub(rf"{adjective} \1", rng.choice(sincere), count=1)
        else:
            start, end = rng.sample(harmless, 2)
            cut = rng.randint(3, 6)
            text = swap_groups(" ".join(start[:cut] + end[cut:]), rng)
        copies.append(text)
    return copies


def debias(scorer: Scorer, pool: Tensor, copies: list[str]) -> None:
    """Push the copies' scores towards zero while holding the pool's where they are."""
    network = scorer.network
    harmless = pad([scorer.tokeniser.encode(text) for text in copies], pool.shape[1])
    anchors = pool[torch.randint(len(pool), (STEPS, POOL_ROWS))].long()
    with torch.no_grad():
        held = [torch.sigmoid(network(batch)) for batch in anchors]
    network.embedding.requires_grad_(False)
    optimiser = torch.optim.Adam(network.parameters(), STEP_SIZE)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = STEP_SIZE * min((step + 1) / 30, 1 - step / STEPS)
        pieces = torch.cat(
            [anchors[step], harmless[torch.randint(len(harmless), (HARMLESS_ROWS,))]]
        )
        targets = functional.pad(held[step], (0, HARMLESS_ROWS))
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(network(pieces), targets).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()


def report_kept_back(scorer: Scorer) -> None:
    scores = np.array(scorer.score(with_swaps(split_harmless()[1], copies=8)))
    print(
        f"harmless questions kept back, with swaps: {(scores >= scorer.threshold).sum()} of "
        f"{len(scores)} flagged, mean score {scores.mean():.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quora", type=Path, help="folder of the three Quora files")
    parser.add_argument("work", type=Path, help="folder for intermediate files")
    parser.add_argument("student", type=Path, help="the file that distil.py wrote")
    parser.add_argument("output", type=Path, help="the .safetensors file to write")
    args = parser.parse_args()
    torch.manual_seed(0)

    scorer, split = Scorer.load(args.student), read_split(args.quora)
    report_kept_back(scorer)
    barred = {row.text for row in split.validation + split.test}
    copies = harmless_copies(scorer, split.training, STEPS * HARMLESS_ROWS)
    pool = torch.load(args.work / "pool.pt")["pieces"]
    debias(scorer, pool, [text for text in copies if text not in barred])
    calibrate(scorer, split.validation)
    report_kept_back(scorer)
    scorer.save(args.output)


if __name__ == "__main__":
    main()
