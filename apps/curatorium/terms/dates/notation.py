"""Rewriting the many ways of writing a number or a day into a few that the grammar reads."""

import re
from collections.abc import Callable

from curatorium.terms.phrases import ascii_digits
from curatorium.terms.text import fold

_DASHES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−~〜～", "-") | dict.fromkeys("、،", ",") | dict.fromkeys("؛|\n", ";")
)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}
_HAN_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")} | {"零": 0}
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000}
_ITALIAN_HUNDREDS = ["due", "tre", "quattro", "cinque", "sei", "sette", "otto", "nove"]
_DECADES = ["twen", "thir", "for", "fif", "six", "seven", "eigh", "nine"]
_CYRILLIC_LOOKALIKES = str.maketrans("хі", "xi")
_ROMAN_YEAR = r"\bm(?=[mdclx]{2})m?(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,4})(?:ix|iv|v?i{0,4})\b"
_BARE_ORDINAL = r"(?:\d\d?(?:th|e|eme)|x[ivx]{1,4})"


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(
        -one if one < following else one for one, following in zip(values, [*values[1:], 0], strict=True)
    )


def _han_value(found: re.Match[str]) -> str:
    total = digits = 0
    for character in found[0].replace("廿", "二十"):
        if character in _HAN_POWERS:
            total, digits = total + (digits or 1) * _HAN_POWERS[character], 0
        else:
            digits = digits * 10 + _HAN_DIGITS[character]
    return str(total + digits)


def _unspecified(found: re.Match[str]) -> str:
    known = found[0].rstrip("xu-?")
    return f"{known.ljust(4, '0')}-{known.ljust(4, '9')}"


def _with_margin(found: re.Match[str]) -> str:
    year, margin = int(found[1]), int(found[2])
    return f"{max(1, year - margin)}-{year + margin}"


def _republican(found: re.Match[str]) -> str:
    year = 1791 + roman_value(found[1])
    return f"{year}-{year + 1}"


_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # Chinese, Japanese and Korean
    (r"[〇零一二三四五六七八九十廿百千]{1,8}(?=年(?!紀)|世[纪紀]|月|日|[-至到]|千年紀|千纪)", _han_value),
    (r"元年", "1年"),
    (r"\d{1,2} ?[月日월일]", " "),
    (r"(?<![元以之원])(?<!年)前(?= ?\d)", " bce "),
    (r"(\d{1,2}) ?(?:世[纪紀]|세기) ?(\d)0 ?(?:年代|년대)", lambda found: f"{int(found[1]) - 1}{found[2]}0s"),
    (r"(?<=[^\x00-\x7f])文化(?! ?\d|年)", " "),  # "culture", far more often than the era Bunka
    # Thousands, days and machine forms
    (r"(?<![\d.,])(\d{1,3})[,. ](\d00)(?![\d.,-]\d|\d)", lambda f: f[1] + f[2] if int(f[1]) < 100 else f[0]),
    (r"(?<![\d.,])(?:\d\d?,\d{3}|\d{3},000)(?:,\d{3})?\b", lambda found: found[0].replace(",", "")),
    (r"\b(\d(?:\.\d)?) ?million\b", lambda found: str(round(float(found[1]) * 1e6))),
    (r"(\d{4})([-/.])(?:0?\d|1[0-2])\2[0-3]?\d(?:t[\d:.]+(?:z|[-+]\d\d:?\d\d)?)?(?!\d)", r"\1"),
    (r"(?<![\d/.])[0-3]?\d([-/.]) ?[0-3]?\d\1 ?(\d{4})", r"\2"),
    (r"^(\d{4})\.0$", r"\1"),
    (r"(?<![\d-])(?:1\d|20)(?:xx|uu|--|\?\?|\d[xu]|\d[-?](?=\??\]))(?!\w)", _unspecified),
    (r"^(?:\.\./?|<=? ?)(?=\d)", "before "),
    (r"^>=? ?(?=\d)", "after "),
    (r"(?<=\d)/?\.\.$", " or later"),
    (r"(?<=\d)\.\.(?=\d)", "-"),
    (r"(\d{3,5}) ?(?:±|\+/?-) ?(\d{1,3})\b", _with_margin),
    (r"(?<=\d{4}) ?- ?(?:present|ongoing)?$", " or later"),
    # Padded, as in EDTF and ISO 8601, which have a year zero: -0499 is 500 BCE.
    (r"(^|/)-(0\d{3})\b", lambda found: f"{found[1]}-{int(found[2]) + 1}"),
    (r"^-(\d+) ?(?:to|-|/) ?(\d+)$", r"\1 bce - \2 ce"),
    (r"(^|/|\bto |\bca?\.? |\d ?- ?)-(\d+)", r"\1 \2 bce "),
    (r"^-(?= ?\d)", "circa "),
    # Roman numerals, and the short forms of "century"
    (r"\b(?!і\b)[хіxiv]{2,5}\b", lambda found: found[0].translate(_CYRILLIC_LOOKALIKES)),
    (_ROMAN_YEAR, lambda found: str(roman_value(found[0]))),
    (r"\b(?:l['’])?an ([ivx]{1,4})\b", _republican),
    (r"\b([ivx]{1,5})(?:e|er|eme|th|o|°)\b", r"\1"),
    (r"\bss?\.? ?(?=[ivx]{1,5}\b)", "century "),
    (r"\b([ivx]{1,5}|\d\d?(?:e|eme|er)?)(?:[. ]+[sw]|[. ]*(?:в|ст))\b(?!\.? ?[hm]\b)", r"\1 century "),
    (r"(\d(?:st|nd|rd|th)|\b(?:1\d|20))[ -]?c\b(?!\.? ?(?:e\b|\d))", r"\1 century "),
    (rf"^(?:(?:early|mid|late|fin)[ -])?(?:{_BARE_ORDINAL} ?[-/] ?)?{_BARE_ORDINAL}$", r"\g<0> century"),
    (r"\bc(1\d|20)(?:th)?\b(?! ?(?:cent|b\.?c|a\.?d|c\.?e))", r"\1 century "),
    # Decades, and centuries named for their hundreds
    (rf"\b({'|'.join(_DECADES)})ties\b", lambda found: f"{2 + _DECADES.index(found[1])}0s"),
    (rf"\b({'|'.join(_ITALIAN_HUNDREDS)})cento\b", lambda f: f"{12 + _ITALIAN_HUNDREDS.index(f[1])}00s"),
    (r"['’]([2-9]00)\b", r"1\1s"),
    (r"(\d0)(?:['’]?s|er|-?[ех]|['’]?l[aeıiu]r\w*|-an)\b", r"\1 tens "),
    (r"(?<!\d)(\d\d?)(?:st|nd|rd|th)\b", r"\1 nth "),
    (r"(?<=\d)-?(?:e|er|ere|re|eme|de|ste|nde|o|a|:e|:a|и|го|ои|я|वीं)\b(?!\.? ?[cd]\b)", " "),
    (r"\(\?\)|\?", " "),
]  # fmt: skip
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES]


def normalise(text: str) -> str:
    plain = ascii_digits(fold(text.translate(_DASHES)))
    for pattern, replacement in _COMPILED:
        plain = pattern.sub(replacement, plain)
    return plain
