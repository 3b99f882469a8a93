"""Word vectors to start training from in the browser. No label is read on the way.

Usage: word_vectors.py QUORA_FOLDER OUTPUT.safetensors
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from transformers import AutoModel, AutoTokenizer
from vocabulary import choose_vocabulary

from data import read_split

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PIECES = 15_000
SIZE = 64
DEVIATION = 0.2


@torch.no_grad()
def embed(texts: list[str]) -> tuple[list[str], Tensor]:
    """A vocabulary for the texts, and the model's sentence vector for each piece by itself."""
    tokeniser, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    known = tokeniser.get_vocab()
    pieces = choose_vocabulary(sorted(known, key=known.__getitem__), texts)[:PIECES]
    spellings = [[piece] if piece in known else tokeniser.tokenize(piece) for piece in pieces]
    numbers = [[known[part] for part in ["[CLS]", *parts, "[SEP]"]] for parts in spellings]
    vectors = torch.empty(len(pieces), model.config.hidden_size)
    for length in set(map(len, numbers)):
        rows = torch.tensor([row for row, each in enumerate(numbers) if len(each) == length])
        for batch in rows.split(512):
            states = model(torch.tensor([numbers[row] for row in batch])).last_hidden_state
            vectors[batch] = states.mean(dim=1)
    return pieces, vectors


def principal_components(vectors: Tensor) -> Tensor:
    centred = vectors - vectors.mean(dim=0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:SIZE].T
    return reduced * DEVIATION / reduced.std()


def main() -> None:
    folder, output = sys.argv[1:]
    pieces, vectors = embed([row.text for row in read_split(Path(folder)).training])
    tensors = {"embedding.weight": principal_components(vectors).half().contiguous()}
    save_file(tensors, output, {"vocabulary": "\n".join(pieces)})


if __name__ == "__main__":
    main()
