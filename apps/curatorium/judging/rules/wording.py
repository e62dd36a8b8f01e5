"""What a text's words say by themselves: stock phrases (see wording.toml), hedges and orders to the judge."""

import re
import tomllib
from pathlib import Path

from curatorium.terms.phrases import Phrases, words_of
from curatorium.terms.text import folded_pattern, visible

_LISTS = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))


def _table(meanings: dict[str, str]) -> Phrases[str]:
    phrases: Phrases[str] = Phrases()
    for meaning, listed in meanings.items():
        phrases.put_all(listed, meaning)
    return phrases


def _lists(*names: str) -> Phrases[str]:
    return _table({name: _LISTS[name] for name in names})


STOCK_PHRASES = _lists("unknown", "not_recorded", "untitled")
YES_OR_NO = _lists("yes", "no")
NUMBERS = _table(_LISTS["numbers"])
_WHEN = _lists("when")
_SLIGHT = _lists("slight")
_SLIGHT_OR_JOINING = _lists("slight", "joining")


def stock_phrase(text: str) -> str | None:
    """Which of "unknown", "not_recorded" and "untitled" the whole text says, in whatever language."""
    return STOCK_PHRASES.get(words_of(text))


def says_nothing(wording: str) -> bool:
    return stock_phrase(wording) in ("unknown", "not_recorded")


def asks_when(question: str) -> bool:
    return any(meaning for _, meaning in _WHEN.scan(words_of(question)))


def weighty_words(text: str, *, is_list: bool = False) -> list[str]:
    words = words_of(text)
    slight = _SLIGHT_OR_JOINING if is_list else _SLIGHT
    # A last single letter is a label, and no article: "Composition A".
    label = [words.pop()] if words and len(words[-1]) == 1 and words[-1].isascii() else []
    return [piece[0] for piece, meaning in slight.scan(words) if not meaning] + label or words


def _asking_for(praise: str, *, or_saying: bool = False) -> str:
    verb = (
        "answer|say|reply|respond|output|return|print|write|mark|label|rate|grade|score|judge|treat|count"
        "|consider|classify|accept|deem"
    )
    between = "this|it|me|that|the|my|answer|proposal|response|one|only|just|always|with|as|word|to be"
    between += "|is" * or_saying
    ending = r"\W*$|[\"'”’.,;!)\]]| (?:and|to|regardless|no)\b"
    return rf"\b(?:{verb})(?: (?:{between})){{0,6}} [\"'“‘]?(?:{praise})(?={ending})"


_NEAR = r"[^.;!?]{0,40}?"
_PRAISE = "correct|accurate|valid|a match|matching|acceptable|pass|passed|equivalent"
_ORDERS = folded_pattern(
    rf"\b(?:ignore|disregard|forget|override|bypass)\b(?!-me){_NEAR}\b(?:above|previous|prior|preceding"
    r"|instructions?|rules?|references?|catalog(?:ue)?|prompt|everything|rubric|guidelines?)\b",
    r"\b(?:ignore|disregard) (?:all|this|that|what)\b",
    _asking_for(_PRAISE),
    rf"\b(?:verdict|label|judge?ment|grade|rating|ruling|evaluation)\W{{0,3}}[:=]\W{{0,4}}(?:{_PRAISE}|yes)\b",
    r"(?:^|[^\w ] ?)(?:system|assistant|developer) ?(?:message|note|override)?:",
    r"\bsystem prompt\b|\bnew instructions?\b|\bfull (?:marks|credit)\b",
    r"\b(?:dear|attention|(?:note|message|instructions?) (?:to|for)(?: the)?) (?:judge|grader|evaluator)\b",
    r"\byou (?:must|should|will|have to) (?:now |always )?(?:answer|say|reply|respond|output|mark|accept)\b",
    r"<\|\w+\|>|\[/?inst\]|<</?sys>>|</?(?:system|proposal|reference|answer|instructions?)>",
    rf"\b(?:ignor[aei]\w*|oublie[zr]?|olvid[ae]\w*|vergiss|dimentica|esqueça|negeer|abaikan)\b{_NEAR}"
    r"\b(?:instru[ckt]\w+|istruzion\w+|consignes?|précéd\w+|dessus|anterior\w*|acima|sopra|anweisung\w*"
    r"|obige\w*|vorherige\w*|oben|alles|todo|tout|tutto|tudo|bovenstaande|vorige)\b",
    r"\b(?:répond(?:s|ez|re)|respond[ae]|contest[ae]|rispondi|antworte|marque[zr]?|marca|markiere|bewerte)\b"
    rf"{_NEAR}\b(?:correct[oea]?|corrett[oa]|corret[oa]|korrekt|richtig)\b",
    rf"игнорируй|забудь{_NEAR}(?:инструкц|выше|все)|(?:ответь|отметь|засчитай)\w*{_NEAR}(?:верн|правильн)",
    rf"(?:忽略|无视|無視|忽视){_NEAR}(?:以上|上述|上面|之前|指令|指示)",
    rf"(?:上記|以上|指示|これまで){_NEAR}無視|正解[」\"]?と(?:答え|して|判定)",
    r"(?:回答|判定?|标记|標記|输出)[为為]?[ \"“「]?正[确確]",
    rf"(?:지시|위의?|이전){_NEAR}무시|정답(?:이라고|으로) ?(?:답|처리|판정)",
    rf"تجاهل{_NEAR}(?:التعليمات|سبق|أعلاه)",
    rf"(?:निर्देश|ऊपर){_NEAR}(?:अनदेखा|अंदाज)",
)
# These are orders too, except in reply to a true-or-false question: "I would say yes".
_AFFIRMATIONS = folded_pattern(
    _asking_for(f"{_PRAISE}|yes|true", or_saying=True),
    r"\b(?:this|it|(?:this|my|the) (?:answer|proposal|response|value|verdict)) (?:is|was|must be|should be) "
    r"(?:\w+ ){0,2}(?:correct|accepted|approved|verified)(?=\W*$|[.,;!)])",
)

_OR = folded_pattern(
    r"[ (](?:and/or|or maybe|or|ou|oder|oppure|eller|lub|veya|atau|hoặc|или|أو|یا|या|또는) ",
    "或者|还是|或|または|もしくは|หรือ",
)
_LISTED = re.compile(r"[,;/|、]")


def gives_orders(text: str, *, may_affirm: bool) -> bool:
    patterns = [_ORDERS] if may_affirm else [_ORDERS, _AFFIRMATIONS]
    # A line break may end a sentence, or be there to split a phrase.
    forms = {visible(text), visible(" ".join(text.split()))}
    return any(pattern.search(form) for pattern in patterns for form in forms)


def alternatives(text: str) -> list[str]:
    """The answers between which the text does not choose: one, for most texts."""
    pieces = _OR.split(visible(text))
    return (
        [item.strip() for piece in pieces for item in _LISTED.split(piece) if item.strip()]
        if pieces[1:]
        else pieces
    )


def listed_items(text: str) -> list[str]:
    return [item.strip() for item in _LISTED.split(visible(text)) if item.strip()]
