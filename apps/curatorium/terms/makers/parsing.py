"""Reading a creator statement into the makers that it names."""

from dataclasses import dataclass, replace
from functools import lru_cache

from curatorium.terms.makers import vocabulary as words
from curatorium.terms.makers.lifespans import life_dates
from curatorium.terms.makers.notes import Notes, read_brackets, read_piece
from curatorium.terms.makers.spelling import is_given_name
from curatorium.terms.makers.statements import split_statements
from curatorium.terms.makers.vocabulary import Attribution, key

# No creator statement comes near this length, and the importer must not stall on one that does.
_LONGEST_STATEMENT = 4000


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


def parse_makers(text: str) -> list[Maker]:
    """Every maker that the text names, in its order. Text that names nobody gives an empty list."""
    return list(_parse(text[:_LONGEST_STATEMENT]))


@lru_cache(maxsize=4096)
def _parse(text: str) -> tuple[Maker, ...]:
    makers: list[Maker] = []
    for tokens, alternative in split_statements(text):
        for maker in _read_statement(tokens):
            if makers and not maker.name and not maker.unknown:
                # "Rubens and workshop" names the workshop of the maker before it.
                if maker.qualifier and makers[-1].name:
                    previous = replace(makers[-1], born=None, died=None, alternative=alternative)
                    makers.append(replace(previous, qualifier=maker.qualifier, attribution=maker.attribution))
            elif makers and _describes_further(makers[-1], maker, alternative):
                described = f"{makers[-1].description} {maker.description or maker.name}".strip()
                makers[-1] = replace(makers[-1], description=described)
            elif maker.name or maker.unknown:
                makers.append(replace(maker, alternative=alternative))
    # Beside a capitalised name, "gilt work" and "a collaborator" are remarks.
    named = [maker for maker in makers if not maker.name.islower() or maker.alternative]
    return tuple(_share_surnames(named or makers))


def _describes_further(previous: Maker, maker: Maker, alternative: bool) -> bool:
    """Whether this goes on about an unknown maker: "unknown English, Staffordshire or Leeds"."""
    another_place = alternative and " " in previous.description and not maker.qualifier
    return previous.unknown and (maker.unknown or (another_place and " " not in maker.name))


def _read_statement(tokens: list[str]) -> list[Maker]:
    notes = Notes()
    pieces: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            pieces.append([])
        elif token == "?":
            notes.qualifiers.append(("?", Attribution.DOUBTED))
        elif token.startswith("("):
            read_brackets(token[1:-1], notes)
        else:
            pieces[-1].append(token)
    names: list[str] = []
    for piece in pieces:
        if name := read_piece(piece, notes, follows_name=bool(names)):
            if names and _is_remark(name, names[0]):
                notes.roles.append(name)
            else:
                names.append(name)
    if notes.unknown or (not names and notes.descriptions):
        described = " ".join(filter(None, notes.descriptions + names + notes.aliases))
        return [replace(_maker("", notes), unknown=True, description=described, aliases=())]
    if len(names) > 1 and notes.called_last:  # an index's "Zeeman, Reinier Nooms, called"
        notes.aliases.append(names.pop(0))
    if not names and notes.aliases:
        names = [notes.aliases.pop(0)]
    if _is_list(names):
        return [_maker(name, notes if index == 0 else Notes()) for index, name in enumerate(names)]
    return [_maker(", ".join(names), notes)]


def _is_remark(piece: str, name: str) -> bool:
    """Whether what follows a name and a comma is a peerage, an honour or a few plain words."""
    keys = key(piece).split()
    titled = any(word in words.PEERAGES for word in keys[:2]) and len(keys) > 1
    titled = titled and (
        " " in name or keys[0] not in words.PEERAGES or any(k in words.PARTICLES for k in keys)
    )
    plain = piece.islower() and not name.islower() and not any(word in words.PARTICLES for word in keys[:1])
    honour = "".join(keys) in words.AFTER_NAME | {"ra", "ara", "om"} and (" " in name or "." not in piece)
    return titled or plain or honour


def _is_list(names: list[str]) -> bool:
    """Tell "Claude Monet, Edgar Degas" from "Toulouse Lautrec, Henri Marie"."""
    fillers = words.PARTICLES | words.HONORIFICS | words.FIRM
    spelled = [found for name in names if (found := [w for w in name.split() if key(w) not in fillers])]
    if len(spelled) != 2:  # "Masson, Alexandre, Pezay" is an index entry
        inverted = len(spelled) == 3 and len(spelled[0]) == 1 and is_given_name(spelled[1][0])
        return len(spelled) > 2 and not (inverted and all(map(is_given_name, spelled[1])))
    first, second = spelled
    return len(first) > 1 and len(second) > 1 and is_given_name(first[0]) and not is_given_name(second[-1])


def _maker(name: str, notes: Notes) -> Maker:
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
        description=" ".join(filter(None, notes.descriptions)),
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
