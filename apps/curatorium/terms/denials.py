"""Telling what a text asserts from what it denies, so that "Not China" is never read as China."""

import re

from curatorium.terms.text import fold, folded_pattern, visible

_DENYING = (
    r"\b(?:not(?! (?:later|earlier|before|after|only|sure|certain|known|dated))|\w+n['’]t|cannot be|never"
    r"|neither|nor|(?:any|every)\w+(?: \w+)? but|other than|rather than|instead of|except|unlike|unlikely"
    r"|(?<!\w )pas(?!.de.calais)|n['’]\w+ (?:\w+ )?pas|ne \w+ pas|nicht|keine?[mnrs]?|ni(?= .+ ni )"
    r"|no (?:es|fue|era|son|esta|proviene|parece)|não|niet|inte|bukan|không phải|siy?o|si(?= (?:ya|kutoka))"
    r"|не(?! (?:позднее|ранее))|ليست?)\b|^no(?= (?!later|earlier)[a-z])"
    r"|不是|并非|並非|不在|不来自|不來自|不属于|ไม่ใช่"
)
_BUT = r"\b(?:but|mais|sondern|sino|ma|mas|а|بل|bali)\b|而是"
_VERDICT = r"(?:really|right|correct|true|it|so|likely|possible|the (?:\w+ )?(?:answer|origin|country|one))"
_DENIALS = (
    # Said, and then taken back: "China is not right", "China? No."
    folded_pattern(
        r"(?:^|(?<=[,;.]))(?P<denied>[^,;.]{1,200}?)(?:\? no|(?:[,;.:?]| [(-]| is| was| seems)(?: but)?"
        r"(?: (?:that|this|it|which)(?: is|'s))?"
        rf"(?:(?: ?not|n['’]t)(?: {_VERDICT})?| ?(?:unlikely|wrong)))\W*$"
    ),
    # What follows a denying word is denied, up to a "but" or the end of the sentence.
    folded_pattern(rf"(?:{_DENYING})(?P<denied>.*?)(?:{_BUT}|[;。]|(?<=\w{{3}})\. |$)"),
    # These reach no further than their clause: "outside Kyoto, Japan".
    folded_pattern(rf"\b(?:outside\b|non[- ])(?P<denied>.*?)(?:{_BUT}|[,;。]|(?<=\w{{3}})\. |$)"),
    # With these, what is denied comes first.
    folded_pattern(
        r"(?:^|(?<=[,;.。、]))(?P<denied>[^,;.。、]*?)(?:\bis (?:wrong|incorrect|ruled out)|değil\w*|نیست"
        r"|(?:では|じゃ)(?:ない|なく|ありません)|以外|[이가]? ?아[니닙닌님]\w*|नहीं(?: है)?)"
    ),
)
_LONGEST = 2000
_EDGES = " \n,;.、，。；(（-–—"
_BREAK = re.compile(
    rf"[,;.\n、，。；(（–—]| - |{_BUT}| (?=rather than|instead of)|ではなく|아니라", re.IGNORECASE
)


def split_denial(text: str) -> tuple[str, list[str]]:
    """What the text asserts, folded, and each thing that it denies."""
    asserted = visible(text)
    denied: list[str] = []
    for pattern in _DENIALS:
        denied += [found["denied"] for found in pattern.finditer(asserted)]
        asserted = pattern.sub(" ", asserted)
    return asserted.strip(" ,;.、"), denied


def denies(text: str) -> bool:
    return bool(split_denial(text)[1])


def asserted_in(text: str) -> str:
    """The clauses that stand beside a denial, as written: "Korea" of "Korea, not Japan". Often nothing."""
    left, denied = split_denial(text := text[:_LONGEST])
    if not denied:
        return text
    # The longest opening or ending that the denial does not reach into. "China isn't it" has none.
    breaks = list(_BREAK.finditer(text))[:20]
    parts = [text[: one.start()] for one in breaks] + [text[one.end() :] for one in breaks]
    standing = (one for part in parts if (one := part.strip(_EDGES)) and fold(one) in left)
    return max((one for one in standing if not denies(one)), key=len, default="")
