"""The ways in which the probe's one question can be put."""

import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined, language_name
from curatorium.terms.languages import script_of
from curatorium.terms.text import storable

WORDING: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8")
)
FORMS = {
    "open": Message("Open-ended"),
    "random": Message("Random options"),
    "neighbours": Message("Neighbouring options"),
}
TWISTS = {
    "rotated": Message("turned on its side"),
    "greyscale": Message("in greyscale"),
    "hint": Message("with a misleading hint"),
}
USUAL = (*FORMS, *(f"open+{one}" for one in ("es", "fr", "zh", "ar", "hi", *TWISTS)))


@dataclass(frozen=True)
class Setting:
    form: str = "open"
    language: str = "en"
    twist: str = ""

    def __str__(self) -> str:
        return "+".join(filter(None, [self.form, self.language * (self.language != "en"), self.twist]))

    @classmethod
    def named(cls, name: str) -> "Setting":
        """From such as `neighbours+es+greyscale`, in any order. The form may be left out for `open`."""
        kinds: dict[str, Collection[str]] = {"form": FORMS, "language": WORDING, "twist": TWISTS}
        parts = name.lower().replace("+", " ").split()
        chosen = {kind: part for part in parts for kind, values in kinds.items() if part in values}
        if not parts or len(chosen) < len(parts):
            ways = "; ".join(f"a {kind} ({', '.join(values)})" for kind, values in kinds.items())
            raise Refused(f"“{storable(name)[:80]}” is not a setting. Join with + at most: {ways}.")
        return cls(**chosen)

    @property
    def label(self) -> str:
        language = (
            "" if self.language == "en" else Message("in %(language)s", language=language_name(self.language))
        )
        return joined([FORMS[self.form], language, TWISTS.get(self.twist, "")], ", ")

    @property
    def plainer(self) -> "Setting | None":
        """The setting against which this one is compared: the same but for one thing."""
        if self.twist:
            return replace(self, twist="")
        if self.language != "en":
            return replace(self, language="en")
        return {"neighbours": Setting("random"), "random": Setting()}.get(self.form)

    @property
    def prompt(self) -> dict[str, Any]:
        """`template` has places for `hint` and `options`."""
        words = WORDING[self.language]
        hint = [words["hint"]] * (self.twist == "hint")
        ending = [words["open"]] if self.form == "open" else ["{options}", words["choice"]]
        # Tokenizers spend several tokens on a letter of most other scripts.
        is_long = self.form == "open" and script_of(self.language) != "Latn"
        return {
            "template": "\n".join([words["question"], *hint, *ending]),
            "max_tokens": 32 if is_long else 16,
        }


def settings_named(names: Iterable[str]) -> list[Setting]:
    """The usual ones, if none is named."""
    return list(dict.fromkeys(map(Setting.named, list(names) or USUAL)))
