"""A small glossary for tests."""

from tests.support.making import command, scratch

TABLE = """term,explanation,alternatives
Eskimo,A name that the peoples of the Arctic did not choose.,Inuit; Yupik
primitive,It ranks cultures.,
"""


def write_glossary(text=TABLE, name="glossary.csv"):
    (path := scratch() / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def add_glossary(text=TABLE, name="House"):
    result = command("glossary", "add", name, write_glossary(text))
    assert result.status == 0, result
    return result.json
