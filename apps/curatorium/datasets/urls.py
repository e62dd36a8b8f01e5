from django.urls import path

from curatorium.datasets import views
from curatorium.datasets.snapshots import views as snapshots

app_name = "datasets"
urlpatterns = [
    path("exports/", views.exports, name="exports"),
    path("exports/<int:pk>/download/", views.download, name="download"),
    path("snapshots/", snapshots.snapshots, name="snapshots"),
    path("snapshots/new/", snapshots.new, name="new_snapshot"),
    path("snapshots/<int:pk>/", snapshots.snapshot, name="snapshot"),
    path("snapshots/<int:pk>/compare/", snapshots.compare, name="compare"),
    path("snapshots/comparisons/<int:pk>/", snapshots.comparison, name="comparison"),
]
