"""Short forms of what a reader yields, for comparing by value."""

from curatorium.imports.records import Rejected

FIELDS = ("title", "creator", "period", "origin", "culture")


def words(record, field):
    return [value.wording for value in record.fields.get(field, ())]


def facts(record):
    """Title, creator, period, origin and culture, each joined with " + "."""
    return tuple(" + ".join(words(record, field)) for field in FIELDS)


def years(record):
    return record.fields["period"][0].year_begin, record.fields["period"][0].year_end


def ids(records):
    return [f"rejected: {each.place}" if isinstance(each, Rejected) else each.external_id for each in records]
