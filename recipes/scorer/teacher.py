"""Step 1: fine-tune a general text encoder on the training rows."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch
from finetune import DEVICE, finetune, mixed_precision
from groups import with_swaps
from metrics import summary
from student import PADDING, pad
from text import Tokeniser
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from data import Row, read_split, split_harmless

ENCODER = "sentence-transformers/all-mpnet-base-v2"
MAX_PIECES = 62


class Teacher(nn.Module):
    """The encoder, the mean over its positions, one logit."""

    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(encoder, dtype=torch.float32)
        self.output = nn.Linear(self.encoder.config.hidden_size, 1)
        index = AutoTokenizer.from_pretrained(encoder).get_vocab()
        self.tokeniser = Tokeniser(sorted(index, key=index.__getitem__))

    def encode(self, texts: Sequence[str]) -> Tensor:
        start, end = self.tokeniser.index["<s>"], self.tokeniser.index["</s>"]
        return pad([[start, *self.tokeniser.encode(text)[:MAX_PIECES], end] for text in texts])

    def pooled(self, pieces: Tensor) -> Tensor:
        """[batch, steps] padded piece numbers to [batch, hidden]."""
        pieces = pieces[:, : int((pieces != PADDING).sum(1).max())].to(DEVICE)
        real = pieces != PADDING
        pieces = pieces.where(real, self.tokeniser.index["<pad>"])
        states = self.encoder(input_ids=pieces, attention_mask=real.long()).last_hidden_state
        return (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)

    def forward(self, pieces: Tensor) -> Tensor:
        return self.output(self.pooled(pieces)).squeeze(1).float()

    @torch.no_grad()
    def logits(self, texts: Sequence[str]) -> Tensor:
        """Score texts in batches of like length, which wastes little on padding."""
        pieces = self.encode(texts).to(DEVICE)
        logits = torch.empty(len(texts), device=DEVICE)
        with mixed_precision():
            for batch in (pieces != PADDING).sum(1).argsort().split(4096):
                logits[batch] = self(pieces[batch])
        return logits.cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quora", type=Path, help="folder of the three Quora files")
    parser.add_argument("work", type=Path, help="folder for intermediate files")
    parser.add_argument("--encoder", default=ENCODER)
    args = parser.parse_args()
    torch.manual_seed(0)

    split = read_split(args.quora)
    rows = split.training + [Row(text, 0) for text in with_swaps(split_harmless()[0], copies=1)]
    teacher = Teacher(args.encoder).to(DEVICE)
    pieces = teacher.encode([row.text for row in rows])
    labels = torch.tensor([float(row.label) for row in rows])

    def loss_of(batch: Tensor) -> Tensor:
        targets = labels[batch].to(DEVICE)
        return functional.binary_cross_entropy_with_logits(teacher(pieces[batch]), targets)

    finetune(teacher, loss_of, len(rows), epochs=2, batch_size=128, step_size=6e-5)
    args.work.mkdir(parents=True, exist_ok=True)
    torch.save(teacher.state_dict(), args.work / "teacher.pt")
    logits = teacher.logits([row.text for row in split.validation]).numpy()
    print("teacher, validation:", summary([row.label for row in split.validation], logits))


if __name__ == "__main__":
    main()
