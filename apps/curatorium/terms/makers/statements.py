"""Cutting a creator statement into one run of words for each maker."""

import re
from collections.abc import Iterator

from curatorium.terms.makers import vocabulary as words
from curatorium.terms.makers.notes import is_credit, phrase_length
from curatorium.terms.makers.vocabulary import key

_PUNCTUATION = str.maketrans("（）［］[]，、،；؛｜|\n？：", "()()(),,,;;;;;?:")
_TOKEN = re.compile(r"\([^()]*(?:\([^()]*\)[^()]*)?\)|[,;/&?]|[^\s(),;/&?]+")
_ELIDED = re.compile(
    r"\b((?:atelier|après|école|entourage|suiveur|élève) d['’]|d['’]après|pseudo-)(?=\w)", re.IGNORECASE
)
# Chinese and Japanese set no space between a name and the words around it.
_HAN = "[\u3040-\u30ff\u4e00-\u9fff]"
_UNSPACED = re.compile(
    rf"^(旧[伝传]|推定|很可能|可能(?!性)|[伝仿摹]|初代|[二三四]代目?)(?={_HAN}{{2}})"
    rf"|(?<={_HAN}{{2}})(工房|工坊|工作室|周辺|模写|风格|派)$|(或者|或|または)"
)
_ASIDE = re.compile(r"\(s\)|/ ?(?:The |Magnum|Associated Press|Reuters|Getty Images)[^,;()/]*")
_BRACKETED_CHOICE = re.compile(r"\((or (?:\w+ )+\w+)\)")
_LONGEST_CREDIT = 16


def split_statements(text: str) -> Iterator[tuple[list[str], bool]]:
    """Each maker's words, with whether "or" stands before them."""
    text = _ASIDE.sub("", text.translate(_PUNCTUATION)).replace("and/or", "or")
    text = _BRACKETED_CHOICE.sub(r"\1", text)
    tokens = _TOKEN.findall(_UNSPACED.sub(r" \g<0> ", _ELIDED.sub(r"\1 ", text)))
    current: list[str] = []
    alternative = False
    for index, token in enumerate(tokens):
        ahead = tokens[index + 1 : index + 1 + _LONGEST_CREDIT]
        # A capital keeps "En" and "Ou" as names.
        word = key(token) if not (token.istitle() and len(token) < 3) else ""
        offers = word in words.OR or (token == "/" and bool(ahead) and len(ahead[0]) > 1)
        parts = (offers or word in words.AND) and token[0] != "(" and not _continues(current, ahead)
        if token == ";" or parts:
            yield current, alternative
            current, alternative = [], offers
        elif token == "/" and current:
            current[-1] += token
        elif token.islower() and _turns_to_another(current, [token, *ahead]):
            yield current, alternative
            current, alternative = [token], False
        elif token != "," or not _within_credit(current, ahead):
            current.append(token)
    yield current, alternative


def _continues(current: list[str], ahead: list[str]) -> bool:
    """Whether an "and" or "or" is inside one statement: "Tiffany & Co.", "Designed and made by"."""
    if not current or not ahead:
        return False
    if key(" ".join([*current, "with"])) in words.QUALIFIERS:  # "Associated with"
        return True
    following = key(ahead[0])
    another = following in words.MASTERS or following in words.QUALIFIERS or not ahead[0].islower()
    in_title = key(" ".join(current[:2])) == "master of" and (not another or key(current[-2]) == "saints")
    two_roles = key(current[-1]) in words.ROLES and following in words.ROLES
    two_dates = ahead[0][0].isdigit()
    return following in words.FIRM or in_title or two_roles or two_dates or _within_credit(current, ahead)


def _within_credit(current: list[str], ahead: list[str]) -> bool:
    opened = 0 < len(current) < _LONGEST_CREDIT and is_credit(current)
    return opened and bool(ahead) and ahead[0].islower() and any(word in ("by", "to") for word in ahead)


def _turns_to_another(current: list[str], ahead: list[str]) -> bool:
    """Whether a second maker begins here: "Raimondi after Raphael", "Hogarth, engraved by Cook"."""
    if not current or len(current) > 4 * _LONGEST_CREDIT or is_credit([*current, ahead[0]]):
        return False
    if phrase_length(current + ahead, words.QUALIFIERS) > len(current):  # within "In the style of"
        return False
    size = phrase_length(ahead, words.QUALIFIERS)
    if size and not words.QUALIFIERS[key(" ".join(ahead[:size]))].by_named_person:
        rest = ahead[size:]
    elif key(ahead[0]) in words.CREDITS and ahead[1:2] == ["by"]:
        rest = ahead[2:]
    else:
        return False
    name = next((word for word in rest if not (word.islower() and word.isalpha())), "")
    return name[:1].isalpha()
