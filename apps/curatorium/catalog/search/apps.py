from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate

from curatorium.catalog.search.index import ensure_index


class SearchConfig(AppConfig):
    name = "curatorium.catalog.search"

    def ready(self) -> None:
        post_migrate.connect(ensure_index, sender=apps.get_app_config("catalog"))
