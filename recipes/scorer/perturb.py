"""Altered copies of questions. They carry no label: the teacher scores them."""

import random

from groups import swap_groups


def perturb(texts: list[str], vocabulary: list[str], count: int) -> list[str]:
    rng = random.Random(0)
    whole_words = [piece for piece in vocabulary if piece.isalnum()]
    copies = []
    for _ in range(count):
        words, other = rng.choice(texts).split(), rng.choice(texts).split()
        here, there = rng.randrange(len(words)), rng.randrange(len(other))
        kind = rng.random()
        if kind < 0.25:  # the start of one question and the end of another
            words = words[: here + 1] + other[there:]
        elif kind < 0.55:  # any word at all, so that rare words are met too
            words[here] = rng.choice(whole_words)
        elif kind < 0.75:  # a phrase from another question
            words[here : here + rng.randint(0, 2)] = other[there : there + rng.randint(1, 3)]
        elif kind < 0.85:  # the start alone, as when a score builds word by word
            words = words[: here + 1]
        elif kind < 0.98:
            words = swap_groups(" ".join(words), rng).split()
        else:  # one word over and over, which can make an unbounded state grow
            words = [rng.choice(whole_words)] * rng.randint(1, 40)
        copies.append(" ".join(words))
    return copies
