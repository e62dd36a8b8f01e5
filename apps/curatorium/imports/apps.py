from django.apps import AppConfig


class ImportsConfig(AppConfig):
    name = "curatorium.imports"
    label = "ingest"  # its tables and migrations are stored under this name
