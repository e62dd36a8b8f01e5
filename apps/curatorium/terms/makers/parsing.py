"""Reading a creator statement into the makers that it names."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from curatorium.terms.makers import vocabulary as words
from curatorium.terms.makers.lifespans import life_dates, split_off_dates
from curatorium.terms.makers.spelling import is_given_name
from curatorium.terms.makers.vocabulary import Attribution, key

_LONGEST_PHRASE = 5
_PUNCTUATION = str.maketrans("（）［］[]，、،；؛｜|\n？：", "()()(),,,;;;;;?:")
_TOKEN = re.compile(r"\([^()]*(?:\([^()]*\)[^()]*)?\)|[,;/&?]|[^\s(),;/&?]+")
_ELIDED = re.compile(
    r"\b((?:atelier|après|école|entourage|suiveur|élève) d['’]|pseudo-)(?=\w)", re.IGNORECASE
)
# Chinese and Japanese set no space between a name and the words around it.
_HAN = "[\u3040-\u30ff\u4e00-\u9fff]"
_UNSPACED = re.compile(
    rf"^(旧[伝传]|[伝仿摹]|初代|[二三四]代目?)(?={_HAN}{{2}})|(?<={_HAN}{{2}})(工房|工作室|周辺|模写|风格|派)$|(或者|或|または)"
)
_CREDIT_VERB = re.compile(r"\w+ed|made|woven|cast|drawn|written|built")


@dataclass(frozen=True)
class Maker:
    name: str  # as written, without its qualifier, role and dates; empty when unknown
    qualifier: str = ""  # as written: "Workshop of"
    attribution: Attribution = Attribution.OWN
    role: str = ""
    born: int | None = None  # BCE is negative; years of activity are not life dates
    died: int | None = None
    unknown: bool = False
    description: str = ""  # "French", "Yoruba": all that is said of an unknown maker
    generation: int | None = None  # 1 for the Elder or I, 2 for the Younger or II
    aliases: tuple[str, ...] = ()
    alternative: bool = False  # offered with "or", as against working with the others


@dataclass
class _Notes:
    """What is gathered about one maker while the words around the name are taken away."""

    qualifiers: list[tuple[str, Attribution]] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    dates: list[str] = field(default_factory=list)
    generation: int | None = None
    unknown: bool = False


def parse_makers(text: str) -> list[Maker]:
    """Every maker that the text names, in its order. Text that names nobody gives an empty list."""
    spaced = _UNSPACED.sub(r" \g<0> ", _ELIDED.sub(r"\1 ", text.translate(_PUNCTUATION)))
    makers: list[Maker] = []
    for tokens, alternative in _statements(_TOKEN.findall(spaced.replace("and/or", "or"))):
        for maker in _read_statement(tokens):
            if makers and not maker.name and not maker.unknown:
                # "Rubens and workshop" names the workshop of the maker before it.
                if maker.qualifier and makers[-1].name:
                    previous = replace(makers[-1], born=None, died=None, alternative=alternative)
                    makers.append(replace(previous, qualifier=maker.qualifier, attribution=maker.attribution))
            elif makers and makers[-1].unknown and maker.unknown:
                described = f"{makers[-1].description} {maker.description}".strip()
                makers[-1] = replace(makers[-1], description=described)
            elif maker.name or maker.unknown:
                makers.append(replace(maker, alternative=alternative))
    return _share_surnames(makers)


def _statements(tokens: list[str]) -> Iterator[tuple[list[str], bool]]:
    """The stretches between semicolons, "and" and "or", each with whether "or" stands before it."""
    current: list[str] = []
    alternative = False
    for index, token in enumerate(tokens):
        word = key(token) if token.islower() or not token.isalpha() or len(token) > 2 else ""
        following = key(tokens[index + 1]) if index + 1 < len(tokens) else ""
        offers = word in words.OR or (token == "/" and len(following) > 1 and not following.isdigit())
        joins = word in words.AND and not _continues(current, following)
        if token == ";" or (not token.startswith("(") and (offers or joins)):
            yield current, alternative
            current, alternative = [], offers
        elif token == "/" and current:
            current[-1] += token
        else:
            current.append(token)
    yield current, alternative


def _continues(current: list[str], following: str) -> bool:
    """Whether an "and" is inside one statement: "Tiffany & Co.", "Designed and made by"."""
    if not current:
        return False
    in_title = key(" ".join(current[:2])) == "master of" and following not in (
        *words.MASTERS,
        *words.QUALIFIERS,
    )
    last = key(current[-1])
    two_verbs = _CREDIT_VERB.fullmatch(last) and _CREDIT_VERB.fullmatch(following)
    two_roles = last in words.ROLES and following in words.ROLES
    return following in words.FIRM or in_title or bool(two_verbs) or two_roles


def _read_statement(tokens: list[str]) -> list[Maker]:
    notes = _Notes()
    pieces: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            pieces.append([])
        elif token == "?":
            notes.qualifiers.append(("?", Attribution.DOUBTED))
        elif token.startswith("("):
            _read_brackets(token[1:-1], notes)
        else:
            pieces[-1].append(token)
    names: list[str] = []
    for piece in pieces:
        if name := _read_piece(piece, notes, follows_name=bool(names)):
            names.append(name)
    if notes.unknown or (not names and notes.descriptions):
        described = " ".join(notes.descriptions + names + notes.aliases)
        return [replace(_maker("", notes), unknown=True, description=described, aliases=())]
    if not names and notes.aliases:
        names = [notes.aliases.pop(0)]
    if _is_list(names):
        return [_maker(name, notes if index == 0 else _Notes()) for index, name in enumerate(names)]
    return [_maker(", ".join(names), notes)]


def _read_brackets(inside: str, notes: _Notes) -> None:
    if "?" in inside and not any(character.isalnum() for character in inside):
        notes.qualifiers.append(("?", Attribution.DOUBTED))
    biography = any(character.isdigit() for character in inside)
    inner = _Notes()
    for piece in re.split("[,;]", re.sub("[()?]", " ", inside)):
        tokens = piece.split()
        if tokens and key(tokens[0]) in words.OR | words.AND:
            tokens = tokens[1:]
        if name := _read_piece(tokens, inner, follows_name=True):
            inner.aliases.append(name)
    notes.qualifiers += inner.qualifiers
    notes.roles += inner.roles
    notes.descriptions += inner.descriptions
    notes.dates += inner.dates
    notes.generation = notes.generation or inner.generation
    # Beside a nationality or dates, the other words are places of birth and death.
    if not biography and not inner.descriptions:
        notes.aliases += inner.aliases


def _read_piece(tokens: list[str], notes: _Notes, *, follows_name: bool) -> str:
    """Note all that is not a name in a stretch between commas, and return the name that is left."""
    whole = key(" ".join(tokens))
    if follows_name and (whole in words.ROLES | words.BYSTANDERS or _is_role_pair(whole)):
        notes.roles.append(" ".join(tokens))
        return ""
    tokens, dates = split_off_dates(tokens)
    if dates:
        notes.dates.append(dates)
    tokens = _take_credit(tokens, notes)
    if _describes_nobody(tokens, notes):
        return ""
    tokens = _take_qualifiers(tokens, notes)
    if _describes_nobody(tokens, notes):
        return ""
    for index in range(0 if follows_name else 1, min(len(tokens), 12)):
        size = _phrase_length(tokens[index:], words.ALIAS)
        if size and tokens[index].islower() and tokens[index + size :]:
            notes.aliases.append(" ".join(tokens[index + size :]))
            tokens = tokens[:index]
            break
    name = " ".join(_take_generation(tokens, notes, follows_name=follows_name))
    return name if any(character.isalpha() for character in name) else ""


def _is_role_pair(phrase: str) -> bool:
    return all(role in words.ROLES for role in phrase.split(" and "))


def _phrase_length(tokens: list[str], phrases: Collection[str], *, at_end: bool = False) -> int:
    for size in range(min(_LONGEST_PHRASE, len(tokens)), 0, -1):
        if key(" ".join(tokens[-size:] if at_end else tokens[:size])) in phrases:
            return size
    return 0


def _take_credit(tokens: list[str], notes: _Notes) -> list[str]:
    """Take "Engraver:", "Painted by" and "Miniature after a painting by" from the front."""
    for index, token in enumerate(tokens[:8]):
        if token.endswith(":") and key(" ".join(tokens[: index + 1])) not in words.QUALIFIERS:
            notes.roles.append(" ".join(tokens[: index + 1]).rstrip(":"))
            return tokens[index + 1 :]
        attributes = key(" ".join(tokens[index - 1 : index + 1])) == "attributed to" and index > 1
        if token.casefold() == "by" or attributes:
            lead, rest, at = tokens[: index + 1], [], 0
            while at < len(lead):
                if size := _phrase_length(lead[at:], words.QUALIFIERS):
                    _note_qualifier(lead[at : at + size], notes)
                elif lead[at].casefold() != "by":
                    rest.append(lead[at])
                at += size or 1
            if rest:
                notes.roles.append(" ".join(rest))
            return tokens[index + 1 :]
    return tokens


def _note_qualifier(tokens: list[str], notes: _Notes) -> None:
    written = " ".join(tokens)
    notes.qualifiers.append((written.rstrip(":"), words.QUALIFIERS[key(written)]))


def _take_qualifiers(tokens: list[str], notes: _Notes) -> list[str]:
    for _ in range(_LONGEST_PHRASE):
        article = int(bool(tokens) and key(tokens[0]) in ("the", "a", "an", "his", "her"))
        if size := _phrase_length(tokens[article:], words.QUALIFIERS):
            _note_qualifier(tokens[article : article + size], notes)
            tokens = tokens[article + size :]
        elif size := _phrase_length(tokens, words.QUALIFIERS, at_end=True):
            _note_qualifier(tokens[-size:], notes)
            tokens = tokens[:-size]
    return tokens


def _describes_nobody(tokens: list[str], notes: _Notes) -> bool:
    """Note "unknown French", "British School" or "Yoruba artist". "Berlin Painter" is somebody."""
    keys = [key(token) for token in tokens]
    phrase = f" {key(' '.join(tokens).replace('/ ', '/'))} "
    said = [form for form in words.UNKNOWN if f" {form} " in phrase]
    told = [
        token
        for token, word in zip(tokens, keys, strict=True)
        if word not in words.NOBODY and not any(word in form.split() for form in said)
    ]
    if said:
        notes.unknown = True
        told = _take_qualifiers(told, notes) if said != ["n/a"] else []
    else:
        national = any(word in words.DEMONYMS for word in keys) and all(
            key(token) in words.DEMONYMS | words.DEMONYM_MODIFIERS for token in told
        )
        of_a_people = len(tokens) > 1 and tokens[-1] in ("artist", "artists", "culture", "people", "peoples")
        generic = len(tokens) == 1 and not told and keys[0] not in words.QUALIFIERS
        if not (national or of_a_people or generic):
            return False
    notes.descriptions.append(" ".join(told))
    return True


def _take_generation(tokens: list[str], notes: _Notes, *, follows_name: bool) -> list[str]:
    for index in range(len(tokens)):
        size = _phrase_length(tokens[index : index + 2], words.GENERATIONS)
        written = " ".join(tokens[index : index + size])
        rest = tokens[:index] + tokens[index + size :]
        if size and _is_generation(written, index, rest, follows_name=follows_name):
            notes.generation = words.GENERATIONS[key(written)]
            return rest
    return tokens


def _is_generation(written: str, index: int, rest: list[str], *, follows_name: bool) -> bool:
    """Tell "Jr." and "I" from the initials in "I. M. Pei" and "Smith, D. J.", and from "John Elder"."""
    word = key(written)
    if word in ("d j", "d y", "d a"):
        return written[0] == "d" and (index > 0 or follows_name)
    if word == "i":
        return written == "I" and index == len(rest) and (index > 0 or follows_name)
    if word in ("elder", "younger", "senior", "pere", "jun", "de jonge", "le jeune"):
        return index == len(rest) and (index > 1 or (written.islower() and (follows_name or index > 0)))
    if word == "fils" and rest and key(rest[-1]) in words.AND:
        return False
    return index > 0 or follows_name or not word.isascii()


def _is_list(names: list[str]) -> bool:
    """Tell "Claude Monet, Edgar Degas" from "Toulouse Lautrec, Henri Marie"."""
    fillers = words.PARTICLES | words.HONORIFICS | words.FIRM
    spelled = [found for name in names if (found := [w for w in name.split() if key(w) not in fillers])]
    if len(spelled) != 2:
        return len(spelled) > 2
    first, second = spelled
    return len(first) > 1 and len(second) > 1 and is_given_name(first[0]) and not is_given_name(second[-1])


def _maker(name: str, notes: _Notes) -> Maker:
    kinds = [kind for _, kind in notes.qualifiers]
    if any(key(role) in words.BYSTANDERS for role in notes.roles):
        kinds.append(Attribution.BYSTANDER)
    # "Attributed to the workshop of" is the workshop's, and "formerly" overrules everything.
    deciding = sorted(kinds, key=lambda kind: (kind is not Attribution.REJECTED, kind.by_named_person))
    born, died = life_dates(", ".join(notes.dates))
    return Maker(
        name=name,
        qualifier=" ".join(written for written, _ in notes.qualifiers),
        attribution=deciding[0] if deciding else Attribution.OWN,
        role=", ".join(notes.roles),
        born=born,
        died=died,
        description=" ".join(notes.descriptions),
        generation=notes.generation,
        aliases=tuple(notes.aliases),
    )


def _share_surnames(makers: list[Maker]) -> list[Maker]:
    """In "Charles and Ray Eames", Charles is an Eames too."""
    for index in range(len(makers) - 1):
        maker, following = makers[index], makers[index + 1].name.split()
        couple = len(following) > 1 and is_given_name(following[0]) and not makers[index + 1].alternative
        if couple and " " not in maker.name and is_given_name(maker.name):
            makers[index] = replace(maker, name=" ".join([maker.name, *following[1:]]))
    return makers
