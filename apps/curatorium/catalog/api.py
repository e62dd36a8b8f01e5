"""The shape of an object in every API reply."""

from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects
from django.urls import reverse
from rest_framework import serializers

from curatorium.catalog.documents import object_document
from curatorium.catalog.fields import active_fields
from curatorium.catalog.models import Object
from curatorium.catalog.queries import current_claims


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
    machine_made = serializers.ListField(child=serializers.CharField(), required=False)

    def get_fields(self) -> dict[str, Any]:
        # Declared as an attribute, `fields` would hide the serializer's own.
        values = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
        return {**super().get_fields(), "fields": values}


def api_documents(objects: Sequence[Object]) -> list[dict[str, Any]]:
    prefetch_related_objects(list(objects), "collection", "views__image")
    claims, fields = current_claims(obj.pk for obj in objects), active_fields()
    return [
        {
            "id": obj.pk,
            **object_document(obj, claims[obj.pk], fields),
            "collection": obj.collection.name,
            "version": obj.version,
            "images": [
                {
                    "path": reverse("catalog:image", args=[view.image_id, "large"]),
                    "width": view.image.width,
                    "height": view.image.height,
                }
                for view in obj.views.all()
            ],
        }
        for obj in objects
    ]
