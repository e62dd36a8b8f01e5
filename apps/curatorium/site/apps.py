from django.apps import AppConfig
from django.conf import settings
from django.db.backends.signals import connection_created

from curatorium.core.planning import expect_quick_reads, keep_plans
from curatorium.terms import extensions


class SiteConfig(AppConfig):
    name = "curatorium.site"

    def ready(self) -> None:
        extensions.use_folder(settings.CURATORIUM_HOME / "terms")
        connection_created.connect(expect_quick_reads)
        connection_created.connect(keep_plans)
