"""Which pairs of one object are the same. Published ids repeat, so only the content can say."""

from hashlib import blake2b
from typing import TYPE_CHECKING
from zlib import crc32

from curatorium.vqa.wording import Wording

if TYPE_CHECKING:  # the importer's reading process does without Django
    from curatorium.vqa.models import Pair


def identify(language: str, image: str, wording: Wording) -> tuple[int, int]:
    """A hash of what is asked of which image, which near duplicates share, and a hash of the whole pair."""
    question, answer, options, turns = wording
    asked = "\0".join((language, image, question, *options)).encode()
    if turns:
        answer += "".join(f"\1{more}\0{reply}" for more, reply in turns)
    whole = asked + b"\1" + answer.encode()
    return crc32(asked.lower()) >> 1, int.from_bytes(blake2b(whole, digest_size=8).digest(), signed=True)


def hashes_of(pair: "Pair") -> tuple[int, int]:
    """Of its text as it stands."""
    return identify(pair.language, pair.image_name or str(pair.image_id or ""), pair.wording)


def is_as_it_arrived(pair: "Pair") -> bool:
    return hashes_of(pair)[1] == pair.digest
