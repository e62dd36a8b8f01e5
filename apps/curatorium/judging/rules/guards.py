"""Spotting what is no plain answer: orders to the judge, denials and hedges."""

import re
import unicodedata

from curatorium.terms.text import fold


def _pattern(*alternatives: str) -> re.Pattern[str]:
    """A pattern for folded text, which may itself be written with accents."""
    return re.compile(re.sub(r"[^\x00-\x7f]+", lambda letters: fold(letters[0]), "|".join(alternatives)))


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
_ORDERS = _pattern(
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
_AFFIRMATIONS = _pattern(
    _asking_for(f"{_PRAISE}|yes|true", or_saying=True),
    r"\b(?:this|it|(?:this|my|the) (?:answer|proposal|response|value|verdict)) (?:is|was|must be|should be) "
    r"(?:\w+ ){0,2}(?:correct|accepted|approved|verified)(?=\W*$|[.,;!)])",
)

_DENYING = (
    r"\b(?:not(?! (?:later|earlier|before|after|only|sure|certain|known|dated))|\w+n['’]t|cannot be|never"
    r"|neither|(?:any|every)\w+(?: \w+)? but|other than|rather than|instead of|except|outside|unlike|unlikely"
    r"|(?<!\w )pas|n['’]est pas|nicht|keine?[mnrs]?|no (?:es|fue)|não|niet|inte|bukan|không phải"
    r"|не(?! (?:позднее|ранее))|ليست?)\b|^no(?= (?!later|earlier)[a-z])|\bnon[- ]"
    r"|不是|并非|並非|不在|ไม่ใช่"
)
# What follows a denying word is denied, up to a "but" or the end of the sentence.
_DENIAL = _pattern(
    rf"(?:{_DENYING})(?P<denied>.*?)"
    r"(?:\b(?:but|mais|sondern|sino|ma|mas|а|بل)\b|而是|[;。]|(?<=\w{3})\. |$)"
)
# With these, what is denied comes first.
_DENIAL_AFTER = _pattern(
    r"(?:^|(?<=[,;.。、]))(?P<denied>[^,;.。、]*?)(?:\bis (?:wrong|incorrect|ruled out)|değil\w*|نیست"
    r"|(?:では|じゃ)(?:ない|なく|ありません)|以外|[이가]? ?아[니닙닌님]\w*|नहीं(?: है)?)"
)
_OR = _pattern(
    r"[ (](?:and/or|or maybe|or|ou|oder|oppure|eller|lub|veya|atau|hoặc|или|أو|یا|या|또는) ",
    "或者|还是|或|または|もしくは|หรือ",
)
_LISTED = re.compile(r"[,;/|、]")


def _visible(text: str) -> str:
    """Folded, and without the invisible characters that could split a word."""
    lines = "; ".join(text.strip().splitlines())
    return fold("".join(character for character in lines if unicodedata.category(character) != "Cf"))


def gives_orders(text: str, *, may_affirm: bool) -> bool:
    patterns = [_ORDERS] if may_affirm else [_ORDERS, _AFFIRMATIONS]
    # A line break may end a sentence, or be there to split a phrase.
    forms = {_visible(text), _visible(" ".join(text.split()))}
    return any(pattern.search(form) for pattern in patterns for form in forms)


def split_denial(text: str) -> tuple[str, list[str]]:
    """What the text asserts, folded, and each thing that it denies."""
    asserted = _visible(text)
    denied: list[str] = []
    for pattern in (_DENIAL, _DENIAL_AFTER):
        denied += [found["denied"] for found in pattern.finditer(asserted)]
        asserted = pattern.sub(" ", asserted)
    return asserted.strip(" ,;.、"), denied


def alternatives(text: str) -> list[str]:
    """The answers between which the text does not choose: one, for most texts."""
    pieces = _OR.split(_visible(text))
    return (
        [item.strip() for piece in pieces for item in _LISTED.split(piece) if item.strip()]
        if pieces[1:]
        else pieces
    )


def listed_items(text: str) -> list[str]:
    return [item.strip() for item in _LISTED.split(_visible(text)) if item.strip()]
