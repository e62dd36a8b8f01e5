from django.urls import path

from curatorium.ingest import views

app_name = "ingest"
urlpatterns = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:pk>/", views.one_import, name="import"),
]
