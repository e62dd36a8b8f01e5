"""Generated records in the shape of CulturalGround's filtered files. The wording is model-written."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curatorium.imports.culturalground.names import COUNTRIES

# The filtered open-ended file has 14.2 million pairs, about 1.9 million entities at most.
PAIRS_AN_ENTITY = (1, 14)
PROPERTIES = ["None"] * 25 + [f"P{number}" for number in range(17, 93)]
WORDING = {
    "en": (
        "Which tradition does the subject of this image belong to, and who is known for it?",
        "It is {}, which belongs to {}.",
    ),
    "de": (
        "Zu welcher Tradition gehört das, was auf diesem Bild zu sehen ist?",
        "Das ist {}, und es gehört zu {}.",
    ),
    "fr": (
        "À quelle tradition appartient le sujet que montre cette image ?",
        "C’est {}, qui appartient à {}.",
    ),
    "es": ("¿A qué tradición pertenece lo que se muestra en esta imagen?", "Es {}, que pertenece a {}."),
    "id": (
        "Termasuk tradisi apa objek yang ditampilkan dalam gambar ini?",
        "Ini adalah {}, yang termasuk dalam {}.",
    ),
    "sw": ("Kitu kilicho katika picha hii ni cha utamaduni gani?", "Hiki ni {}, na ni cha {}."),
    "ru": (
        "К какой традиции относится то, что показано на этом изображении?",
        "Это {}, и оно относится к {}.",
    ),
    "ar": ("إلى أي تقليد ينتمي الشيء الظاهر في هذه الصورة؟", "هذا هو {}، وهو ينتمي إلى {}."),
    "iw": ("לאיזו מסורת שייך הדבר המוצג בתמונה הזו?", "זהו {}, והוא שייך למסורת {}."),
    "hi": ("इस चित्र में दिखाई गई वस्तु किस परंपरा से संबंधित है?", "यह {} है, जो {} से संबंधित है।"),
    "th": ("สิ่งที่ปรากฏในภาพนี้เป็นของประเพณีใด", "นี่คือ {} ซึ่งเป็นของ {}"),
    "ja": ("この画像に写っているものは、どの伝統に属していますか？", "これは{}で、{}に属しています。"),
    "zh": ("这张图片中展示的事物属于哪一种传统？", "这是{}，属于{}。"),
}


def _name(chance: random.Random) -> str:
    return " ".join("".join(chance.choices("aeioukmnrst", k=7)).title() for _ in range(2))


def records(count: int, shuffled: bool) -> Iterator[dict[str, Any]]:
    """By country and then by entity, or with `shuffled` in no order at all."""
    chance, languages, entity, left = random.Random(7), list(WORDING), 0, 0
    entities, names = count * 2 // sum(PAIRS_AN_ENTITY), [_name(chance) for _ in range(5000)]
    for _ in range(count):
        if shuffled:
            entity = chance.randrange(entities)
        elif (left := left - 1) <= 0:
            entity, left = entity + 1, chance.randint(*PAIRS_AN_ENTITY)
        qid, name = f"Q{entity * 7919 % 120_000_001}", names[entity % len(names)]
        country, language = (
            COUNTRIES[entity * len(COUNTRIES) // entities % len(COUNTRIES)],
            chance.choice(languages),
        )
        question, answer = WORDING[language]
        question, answer = (
            f"{question[:-1]} ({chance.choice(names)}){question[-1]}",
            answer.format(name, chance.choice(names)),
        )
        if chance.random() < 0.05:
            question, answer = f'"{question}"', f'"{answer}"'
        file = f"{qid}_{name.replace(' ', '_')}_{chance.randint(0, entity % 2)}.jpg"
        yield {
            "id": f"{qid}_{chance.choice(PROPERTIES)}",
            "image": f"Wikidata_images_v3/{country}/{file}",
            "language": language,
            "conversations": [
                {"from": "human", "value": f"<image>\n{question}"},
                {"from": "gpt", "value": answer},
            ],
        }


def write_array(path: Path, count: int, shuffled: bool) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(records(count, shuffled)):
            file.write((",\n" if number else "[\n") + json.dumps(record, ensure_ascii=False))
        file.write("\n]\n")
