"""What a vocabulary says of one wording. Plain data, so that the judge's rules need no Django."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Meaning:
    uri: str
    label: str
    vocabulary: str
    broader: tuple[tuple[str, str], ...] = ()  # each one's URI and label, nearest first
    wording: str = ""  # the whole wording, with the label in place of the name that it used
    is_preferred: bool = True  # that name is a preferred label, in some language

    def is_within(self, other: "Meaning") -> bool:
        return any(uri == other.uri for uri, _ in self.broader)
