"""How the API's views are described, so that a client generated from the schema reads well."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.plumbing import force_instance
from rest_framework import serializers


class RefusalSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="Why. Each faulty part of a request is also given by its name.")


class AutoSchema(openapi.AutoSchema):
    def get_operation_id(self) -> str:
        """An action is named by its path alone: `runs_judge`, and not `runs_judge_create`."""
        name = super().get_operation_id()
        if self.method == "GET" and hasattr(self.view, "post") and not self.path.endswith("}/"):
            return name.replace("_retrieve", "_list")
        is_action = len(self._tokenize_path()) > 1 and not hasattr(self.view, "get")
        return name.removesuffix("_create") if is_action else name.replace("_partial_update", "_update")

    def map_parsers(self) -> list[Any]:
        """One only, since given a choice, generated clients send JSON as a form."""
        parts = getattr(force_instance(self.get_request_serializer()), "fields", {}).values()
        has_file = any(isinstance(part, serializers.FileField) for part in parts)
        return ["multipart/form-data"] if has_file else super().map_parsers()[:1]

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        refusal = self._get_response_for_code(RefusalSerializer, "4XX", direction=direction)
        return {**super()._get_response_bodies(direction), "4XX": refusal}
