"""The Celery app, its tasks and the model engines: the only code that imports torch."""
