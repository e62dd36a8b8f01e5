"""The shape of an object in every API reply."""

from collections.abc import Sequence
from typing import Any

from django.urls import reverse
from rest_framework import serializers

from curatorium.catalog.documents import Document, object_documents
from curatorium.catalog.models import Object

API_COLUMNS = ("version", "withheld", "knowledge_labels")


class ImageSerializer(serializers.Serializer):
    path = serializers.CharField()
    width = serializers.IntegerField(help_text="Of the original. The copy at `path` may be smaller.")
    height = serializers.IntegerField()


class ObjectSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    external_id = serializers.CharField()
    collection = serializers.CharField()
    version = serializers.IntegerField()
    images = ImageSerializer(many=True)
    withheld = serializers.BooleanField(help_text="Only curators and admins are given such an object.")
    knowledge_labels = serializers.ListField(child=serializers.CharField())
    identifiers = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField(allow_null=True)),
        required=False,
        help_text="By field, in the order of its values. Only fields that have any.",
    )
    languages = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="By field, the language of each of its values, where any has one.",
    )
    machine_made = serializers.ListField(child=serializers.CharField(), required=False)
    suggested_by = serializers.DictField(
        child=serializers.DictField(child=serializers.CharField()),
        required=False,
        help_text="By field and then by value, the source community that suggested it.",
    )

    def get_fields(self) -> dict[str, Any]:
        # Declared as an attribute, `fields` would hide the serializer's own.
        values = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
        return {**super().get_fields(), "fields": values}


def api_documents(objects: Sequence[Object]) -> list[Document]:
    """Give objects that were fetched with their collection."""
    documents = object_documents(
        {obj.pk: obj.external_id for obj in objects},
        lambda image: reverse("catalog:image", args=[image.pk, "large"]),
    )
    return [
        {"id": obj.pk, **documents[obj.pk], "collection": obj.collection.name}
        | {name: getattr(obj, name) for name in API_COLUMNS}
        for obj in objects
    ]
