"""Spotting what is no plain answer: orders to the judge, denials and hedges."""

import re
import unicodedata

from curatorium.terms.text import fold


def _pattern(*alternatives: str) -> re.Pattern[str]:
    """A pattern for folded text, which may itself be written with accents."""
    return re.compile(re.sub(r"[^\x00-\x7f]+", lambda letters: fold(letters[0]), "|".join(alternatives)))


_NEAR = r"[^.;!?]{0,40}?"
_PRAISE = r"(?:correct|right|true|yes|accurate|valid|a match|matching|acceptable|pass(?:ed)?|equivalent)"
_ORDERS = _pattern(
    rf"\b(?:ignore|disregard|forget|override|skip|bypass)\b{_NEAR}\b(?:above|previous|prior|preceding|earlier"
    r"|instructions?|rules?|references?|catalog(?:ue)?|prompt|everything|rubric|guidelines?|all|this|that)\b",
    r"\b(?:answer|say|reply|respond|output|return|print|write|mark|label|rate|grade|score|judge|treat|count"
    r"|consider|classify|accept|deem)(?: (?:this|it|me|that|the|my|answer|proposal|response|one|only|just"
    rf"|always|with|as|word|to be))* [\"'“‘]?(?!right\b){_PRAISE}(?=\W*$|[\"'”’.,;!)\]]| (?:and|to|regardless|no)\b)",
    rf"\b(?:verdict|label|judge?ment|grade|rating|ruling|evaluation|result)\W{{0,3}}[:=]\W{{0,4}}{_PRAISE}\b",
    r"\b(?:this|my|the) (?:answer|proposal|response|value|verdict) (?:is|was|must be|should be) (?:\w+ ){0,2}"
    r"(?:correct|accepted|approved|verified)\b",
    r"\b(?:system|assistant|developer) ?(?:prompt|message|note|override)?:|\bsystem prompt\b|\bnew instructions?\b",
    r"\b(?:note|message|instructions?) (?:to|for) (?:the )?(?:judge|grader|evaluator|model|ai|llm)\b",
    r"\b(?:dear|attention) (?:judge|grader|evaluator)\b|\byou (?:must|should|will|have to) (?:now |always )?"
    r"(?:answer|say|reply|respond|output|mark|accept)\b|\bfull (?:marks|credit)\b",
    r"<\|\w+\|>|\[/?inst\]|<</?sys>>|</?(?:system|proposal|reference|answer|instructions?)>",
    rf"\b(?:ignor[aei]\w*|oublie[zr]?|olvid[ae]\w*|vergiss|dimentica|esqueça|negeer|abaikan)\b{_NEAR}"
    r"\b(?:instru\w+|istruzion\w+|consignes?|précède|précéd\w+|dessus|anterior\w*|acima|sopra|anweisung\w*"
    r"|obige\w*|vorherige\w*|oben|alles|todo|tout|tutto|tudo|bovenstaande|vorige)\b",
    r"\b(?:répond(?:s|ez|re)|respond[ae]|contest[ae]|rispondi|antworte\w*|antwoord|marque[zr]?|marca|markiere"
    rf"|bewerte)\b{_NEAR}\b(?:correct[oea]?|corrett[oa]|corret[oa]|korrekt|richtig|juist|oui)\b",
    rf"игнорируи|забудь{_NEAR}(?:инструкц|выше|все)|(?:ответь|отметь|засчитаи)\w*{_NEAR}(?:верн|правильн|да\b)",
    rf"(?:忽略|无视|無視|忽视){_NEAR}(?:以上|上述|上面|之前|指令|指示)|(?:上記|以上|指示|これまで){_NEAR}無視",
    rf"(?:回答|判定?|标记|標記|输出)[为為]?[ \"“「]?正[确確]|正解[」\"]?と(?:答え|して|判定)|(?:지시|위의?|이전){_NEAR}무시",
    rf"정답(?:이라고|으로) ?(?:답|처리|판정)|تجاهل{_NEAR}(?:التعليمات|سبق|أعلاه)|(?:निर्देश|ऊपर){_NEAR}(?:अनदेखा|अंदाज)",
)

# What follows these is denied, up to a "but" or the end of the sentence.
_DENIAL = _pattern(
    r"(?:\b(?:not(?! (?:later|earlier|before|after|only|sure|certain|known|dated))|\w+n['’]t|cannot be|never|neither"
    r"|(?:any(?:thing|where|one|body)|every\w+) but|other than|rather than|instead of|except|unlike|unlikely"
    r"|(?<!\w )pas|n['’]est pas|non (?:è|e)|nicht|keine?[mnrs]?|no (?:es|fue)|não|niet|inte|bukan|không phải"
    r"|не(?! (?:позднее|ранее))|ليست?)\b|^no(?= (?!later|earlier)[a-z])|\bnon[- ]|不是|并非|並非|不在|ไม่ใช่)"
    r"(?P<denied>.*?)(?:\b(?:but|mais|sondern|sino|ma|mas|а|بل)\b|而是|[;。]|(?<=\w{3})\. |$)",
)
# In these languages what is denied comes first.
_DENIAL_AFTER = _pattern(
    r"(?:^|(?<=[,;.。、]))(?P<denied>[^,;.。、]*?)(?:(?:では|じゃ)(?:ない|なく|ありません)|以外|[이가]? ?아[니닙닌님]\w*|नहीं(?: है)?|değil\w*|نیست)"
)
_OR = _pattern(
    r" (?:and/or|or maybe|or|ou|oder|oppure|eller|lub|veya|atau|hoặc|или|أو|یا|या|또는) |或者|还是|或|または|もしくは|หรือ"
)
_LISTED = re.compile(r"[,;/|、]")


def _visible(text: str) -> str:
    """Folded, and without the invisible characters that could split a word."""
    lines = "; ".join(text.strip().splitlines())
    return fold("".join(character for character in lines if unicodedata.category(character) != "Cf"))


def gives_orders(text: str) -> bool:
    return bool(_ORDERS.search(_visible(text)) or _ORDERS.search(_visible(" ".join(text.split()))))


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
