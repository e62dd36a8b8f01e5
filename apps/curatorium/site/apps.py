from django.apps import AppConfig
from django.conf import settings

from curatorium.terms import extensions


class SiteConfig(AppConfig):
    name = "curatorium.site"

    def ready(self) -> None:
        extensions.use_folder(settings.CURATORIUM_HOME / "terms")
