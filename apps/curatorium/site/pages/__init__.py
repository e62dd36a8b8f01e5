"""Pages that draw on several apps. Each module has its own `urlpatterns`."""
