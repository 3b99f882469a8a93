"""Text to word pieces, by the same rules as the engine."""

import unicodedata
from collections.abc import Sequence

UNKNOWN = "[UNK]"
MAX_WORD_LENGTH = 40
MAX_PIECES = 128


def normalise_word(word: str) -> str:
    """Decompose, lower-case and keep letters and digits: "Café's" becomes "cafes"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).lower()))


def words(text: str) -> list[str]:
    """The normalised words of a text, without those that normalise to nothing."""
    return [word for word in map(normalise_word, text.split()) if word]


def normalise(text: str) -> str:
    return " ".join(words(text))


class Tokeniser:
    """WordPiece: greedy, longest match first, with "##" before a continuation."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = list(vocabulary)
        self.index = {piece: number for number, piece in enumerate(vocabulary)}
        self._known: dict[str, list[int]] = {}

    def encode(self, text: str) -> list[int]:
        """The numbers of the first `MAX_PIECES` pieces of a text."""
        pieces: list[int] = []
        for word in text.split():
            if word not in self._known:
                self._known[word] = self._cover(normalise_word(word))
            pieces += self._known[word]
        return pieces[:MAX_PIECES]

    def _cover(self, word: str) -> list[int]:
        if len(word) > MAX_WORD_LENGTH:
            return [self.index[UNKNOWN]]
        pieces = []
        start = 0
        while start < len(word):
            prefix = "##" if start else ""
            for end in range(len(word), start, -1):
                piece = self.index.get(prefix + word[start:end])
                if piece is not None:
                    break
            else:
                return [self.index[UNKNOWN]]
            pieces.append(piece)
            start = end
        return pieces
