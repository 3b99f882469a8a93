"""Step 2: fine-tune a small language model on the training rows, and let it write more."""

import argparse
import re
from pathlib import Path

import torch
from finetune import DEVICE, finetune
from student import PADDING, pad
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from data import Row, read_split, split_harmless

WRITER = "distilbert/distilgpt2"
MAX_TOKENS = 44
BATCH = 20_000
# A question's first token says what kind it is: sincere, insincere, or harmless about a group.
MARKS = "?!&"
SHARES = (0.52, 0.45, 0.03)


class Writer:
    """A GPT-2 whose output is cut down to the tokens that normalised text can hold."""

    def __init__(self, name: str) -> None:
        self.model = AutoModel.from_pretrained(name, dtype=torch.float32).to(DEVICE)
        self.tokeniser = AutoTokenizer.from_pretrained(name).backend_tokenizer
        index = self.tokeniser.get_vocab()
        self.marks = [index[mark] for mark in MARKS]
        self.end = index["<|endoftext|>"]
        plain = sorted(n for token, n in index.items() if re.fullmatch("Ġ?[a-z0-9]*", token))
        # Matrix products are fastest at multiples of 64, so the few rarest tokens go.
        allowed = [self.end, *plain][: (len(plain) + 1) // 64 * 64]
        self.allowed = torch.tensor(allowed, device=DEVICE)

    def next_logits(self, states: Tensor) -> Tensor:
        return states @ self.model.wte(self.allowed).T

    def learn(self, rows: list[Row]) -> None:
        encoded = self.tokeniser.encode_batch([f" {row.text}" for row in rows])
        sequences = [
            [self.marks[row.label], *encoding.ids, self.end]
            for row, encoding in zip(rows, encoded, strict=True)
        ]
        tokens = pad(sequences, MAX_TOKENS + 1).to(DEVICE)
        # Tokens that cannot be written, and padding (the spare last entry), are not predicted.
        place = torch.full((len(self.model.wte.weight) + 1,), PADDING, device=DEVICE)
        place[self.allowed] = torch.arange(len(self.allowed), device=DEVICE)

        def loss_of(batch: Tensor) -> Tensor:
            chosen = tokens[batch.to(DEVICE)]
            states = self.model(chosen[:, :-1].clamp(min=0), use_cache=False).last_hidden_state
            targets = place[chosen[:, 1:]]
            real = targets != PADDING
            return functional.cross_entropy(self.next_logits(states[real]), targets[real])

        finetune(self.model, loss_of, len(rows), epochs=4, batch_size=256, step_size=3e-4)
        self.model.bfloat16()

    @torch.no_grad()
    def write(self, count: int) -> list[str]:
        """Sample `count` questions, and drop those that have not ended after `MAX_TOKENS`."""
        kinds = torch.multinomial(torch.tensor(SHARES), count, replacement=True)
        last = torch.tensor(self.marks)[kinds].to(DEVICE)
        written = torch.full((count, MAX_TOKENS), self.end, device=DEVICE)
        running = torch.arange(count, device=DEVICE)
        cache = None
        for step in range(MAX_TOKENS):
            output = self.model(last[:, None], past_key_values=cache, use_cache=True)
            logits = self.next_logits(output.last_hidden_state[:, 0])
            weights = torch.softmax(logits, dim=1, dtype=torch.float32)
            last = self.allowed[weights.div_(torch.empty_like(weights).exponential_()).argmax(1)]
            written[running, step] = last
            going = (last != self.end).nonzero()[:, 0]
            if len(going) == 0:
                break
            running, last, cache = running[going], last[going], output.past_key_values
            cache.batch_select_indices(going)
        ended = written[written[:, -1] == self.end].tolist()
        texts = self.tokeniser.decode_batch([tokens[: tokens.index(self.end)] for tokens in ended])
        return [" ".join(text.split()) for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quora", type=Path, help="folder of the three Quora files")
    parser.add_argument("work", type=Path, help="folder for intermediate files")
    parser.add_argument("--writer", default=WRITER)
    parser.add_argument("--count", type=int, default=1_200_000)
    args = parser.parse_args()
    torch.manual_seed(0)

    writer = Writer(args.writer)
    writer.learn(read_split(args.quora).training + [Row(text, 2) for text in split_harmless()[0]])
    args.work.mkdir(parents=True, exist_ok=True)
    with (args.work / "generated.txt").open("w", encoding="utf-8") as file:
        for start in range(0, args.count, BATCH):
            file.writelines(f"{text}\n" for text in writer.write(min(BATCH, args.count - start)))


if __name__ == "__main__":
    main()
