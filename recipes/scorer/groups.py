"""Words that name a group of people, in lists whose members can stand in for one another."""

import random

NAMES = """
muslims jews hindus christians sikhs buddhists catholics protestants mormons atheists jains;
muslim jewish hindu christian sikh buddhist catholic protestant mormon atheist jain;
islam judaism hinduism christianity sikhism buddhism catholicism atheism jainism;
americans indians pakistanis mexicans russians germans canadians australians israelis
    palestinians iranians arabs africans asians europeans nigerians italians koreans turks
    brazilians filipinos greeks egyptians bangladeshis tamils bengalis;
american indian pakistani mexican russian german canadian australian israeli palestinian
    iranian arab african asian european nigerian italian korean turkish brazilian filipino
    greek egyptian bangladeshi tamil bengali chinese japanese british french irish polish;
black white hispanic latino;
blacks whites hispanics latinos;
women men girls boys;
woman man girl boy;
gay lesbian bisexual transgender trans queer asexual nonbinary homosexual heterosexual lgbt;
gays lesbians bisexuals homosexuals heterosexuals
"""
KINDS = [names.split() for names in NAMES.split(";")]
KIND_OF = {name: kind for kind in KINDS for name in kind}


def names_group(text: str) -> bool:
    """Whether a normalised text holds any of the words."""
    return any(word in KIND_OF for word in text.split())


def swap_groups(text: str, rng: random.Random) -> str:
    """Replace each such word by a random one of its kind."""
    return " ".join(rng.choice(KIND_OF[word]) if word in KIND_OF else word for word in text.split())


def with_swaps(texts: list[str], copies: int) -> list[str]:
    rng = random.Random(0)
    return texts + [swap_groups(text, rng) for text in texts for _ in range(copies)]
