"""The Quora samples, their split, and the harmless questions."""

import csv
import random
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from text import normalise

TYPED_FILES = ("trainsmall.csv", "test_0125.csv")
CLEANED_FILE = "cleaned_text.csv"
NEGATED = "do does did is are was were has have would should could"
CONTRACTIONS = {f"{verb} not": f"{verb}nt" for verb in NEGATED.split()} | {
    "cannot": "cant",
    "will not": "wont",
    "what is": "whats",
    "it is": "its",
    "he is": "hes",
    "there is": "theres",
    "you are": "youre",
    "they are": "theyre",
    "you have": "youve",
}


class Row(NamedTuple):
    text: str
    label: int


class Split(NamedTuple):
    training: list[Row]
    validation: list[Row]
    test: list[Row]


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_split(folder: Path) -> Split:
    """Normalised rows, split by the last character of each distinct `qid`."""
    split = Split([], [], [])
    cleaned = []
    seen = set()
    for name in (*TYPED_FILES, CLEANED_FILE):
        for record in read_csv(folder / name):
            qid, row = record["qid"], Row(record["question_text"], int(record["target"]))
            if qid in seen:
                continue
            seen.add(qid)
            if name in TYPED_FILES:
                part = split.test if qid[-1] in "012" else split.training
                part = split.validation if qid[-1] in "34" else part
                part.append(Row(normalise(row.text), row.label))
            elif qid[-1] not in "01234":
                cleaned.append(row)
    training = split.training + undo_cleaning(cleaned, [row.text for row in split.training])
    barred = {row.text for row in split.validation + split.test} | {""}
    return split._replace(training=[row for row in training if row.text not in barred])


def undo_cleaning(rows: list[Row], typed: list[str]) -> list[Row]:
    """Put numbers and contractions back, at random, as often as the typed rows have them.

    The cleaned file masks numbers as "##" and expands contractions. It also holds four times the
    share of positives, so a model would learn that "do not" is insincere and "dont" is not.
    """
    rng = random.Random(0)
    corpus = f" {' '.join(typed)} "
    numbers = defaultdict(list)
    for number in re.findall(r"\d+", corpus):
        numbers[len(number)].append(number)
    share = {}
    for long, short in CONTRACTIONS.items():
        contracted = corpus.count(f" {short} ")
        share[long] = contracted / (contracted + corpus.count(f" {long} "))
    expanded = re.compile(rf"\b({'|'.join(CONTRACTIONS)})\b")

    def restore(text: str) -> str:
        text = normalise(re.sub("#{2,5}", lambda mask: rng.choice(numbers[len(mask[0])]), text))
        return expanded.sub(
            lambda long: CONTRACTIONS[long[0]] if rng.random() < share[long[0]] else long[0], text
        )

    return [Row(restore(row.text), row.label) for row in rows]


def read_harmless(name: str) -> list[str]:
    return [normalise(row["question_text"]) for row in read_csv(Path(__file__).parent / name)]


def split_harmless() -> tuple[list[str], list[str]]:
    """Harmless questions to train on, and the fifth of them kept back for choosing settings."""
    texts = read_harmless("harmless-train.csv")
    random.Random(0).shuffle(texts)
    return texts[len(texts) // 5 :], texts[: len(texts) // 5]
