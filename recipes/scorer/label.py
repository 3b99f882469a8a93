"""Step 3: have the teacher score real, generated and altered questions for the student."""

import argparse
from pathlib import Path

import torch
from finetune import DEVICE
from groups import with_swaps
from perturb import perturb
from student import pad
from teacher import ENCODER, Teacher
from text import Tokeniser
from torch import Tensor
from vocabulary import choose_vocabulary

from data import read_split, split_harmless

STEPS = 40  # 98.5% of the training rows have no more pieces than this


def principal_components(vectors: Tensor, count: int = 192) -> Tensor:
    centred = vectors - vectors.mean(0)
    components = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -count:]
    return components / components.std()


@torch.no_grad()
def piece_features(teacher: Teacher, vocabulary: list[str]) -> Tensor:
    """What the teacher knows of each piece: its input vector, and its reading of it alone."""
    index, table = teacher.tokeniser.index, teacher.encoder.get_input_embeddings().weight.cpu()
    parts = [[index[p]] if p in index else teacher.tokeniser.encode(p) for p in vocabulary]
    inputs = torch.stack([table[part].mean(0) for part in parts])
    alone = pad([[index["<s>"], *part, index["</s>"]] for part in parts])
    readings = torch.cat([teacher.pooled(batch).cpu() for batch in alone.split(2048)])
    return torch.cat([principal_components(inputs), principal_components(readings)], dim=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quora", type=Path, help="folder of the three Quora files")
    parser.add_argument("work", type=Path, help="folder for intermediate files")
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--altered", type=int, default=600_000)
    args = parser.parse_args()

    split = read_split(args.quora)
    teacher = Teacher(args.encoder).to(DEVICE).eval()
    teacher.load_state_dict(torch.load(args.work / "teacher.pt"))
    real, harmless = [row.text for row in split.training], split_harmless()[0]
    vocabulary = choose_vocabulary(teacher.tokeniser.vocabulary, real + harmless)
    features = piece_features(teacher, vocabulary)

    harmless = with_swaps(harmless, copies=8)
    insincere = [row.text for row in split.training if row.label]
    altered = perturb(real + 2 * insincere + harmless, vocabulary, args.altered)
    generated = (args.work / "generated.txt").read_text(encoding="utf-8").splitlines()
    # A short made-up question can be a validation or test question by chance.
    barred = {row.text for row in split.validation + split.test} | {""}
    harmless = [text for text in harmless if text not in barred]
    made_up = [text for text in dict.fromkeys(generated + altered) if text not in barred]
    texts = real + harmless + made_up
    print(f"{len(real)} real, {len(harmless)} harmless, {len(made_up)} made up", flush=True)

    tokeniser = Tokeniser(vocabulary)
    pool = {
        "vocabulary": vocabulary,
        "features": features.half(),
        "pieces": pad([tokeniser.encode(text) for text in texts], STEPS).short(),
        "logits": teacher.logits(texts).half(),
        "labels": torch.tensor([row.label for row in split.training]),
        "harmless": len(harmless),
    }
    torch.save(pool, args.work / "pool.pt")


if __name__ == "__main__":
    main()
