"""Where the right option goes, and whether a statement is true: even within each language and property."""

import random


class Dealer:
    """Deals from shuffled rounds. `dealt` counts the cards of each pile, and is the caller's to keep."""

    def __init__(self, seed: int, dealt: dict[str, int]) -> None:
        self._seed, self._dealt = seed, dealt

    def deal(self, pile: str, size: int) -> int:
        turn, at = divmod(self._dealt.get(pile, 0), size)
        self._dealt[pile] = self._dealt.get(pile, 0) + 1
        return random.Random(f"{self._seed} {pile} {turn}").sample(range(size), size)[at]
