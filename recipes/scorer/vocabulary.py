"""The student's vocabulary: the teacher's plain pieces, pruned, plus words that it lacks."""

import re
import string
from collections import Counter

from text import UNKNOWN, Tokeniser

SIZE = 20_000
# The engine tells English from other languages by its share of whole words, so these stay out.
FOREIGN = re.compile(
    "de|la|le|les|el|los|las|del|der|das|den|dem|des|ein|eine|und|ist|ich|sie|zu|von|mit|auf|que|"
    "qui|est|et|en|un|une|una|uno|du|je|il|di|che|por|para|se|es|ne|na|te|tu|het|een|hai|ka|ki|ke|ko"
)


def choose_vocabulary(teacher_pieces: list[str], texts: list[str]) -> list[str]:
    """Characters, then what the texts use twice or more, then the teacher's commonest pieces."""
    characters = string.ascii_lowercase + string.digits
    required = [UNKNOWN, *characters, *(f"##{character}" for character in characters)]
    counts = Counter(word for text in texts for word in text.split())
    frequent = [word for word, count in counts.most_common() if count >= 5]
    plain = [
        piece
        for piece in teacher_pieces + frequent
        if re.fullmatch("(##)?[a-z0-9]+", piece) and not FOREIGN.fullmatch(piece)
    ]
    tokeniser = Tokeniser(list(dict.fromkeys(required + plain)))
    uses = Counter(tokeniser.vocabulary[n] for text in texts for n in tokeniser.encode(text))
    used = [piece for piece, count in uses.most_common() if count >= 2]
    # BERT-style vocabularies list their pieces by falling frequency.
    return list(dict.fromkeys(required + used + plain))[:SIZE]
