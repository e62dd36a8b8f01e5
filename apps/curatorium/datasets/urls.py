from django.urls import path

from curatorium.datasets import views

app_name = "datasets"
urlpatterns = [
    path("exports/", views.exports, name="exports"),
    path("exports/<int:pk>/download/", views.download, name="download"),
    path("snapshots/", views.snapshots, name="snapshots"),
    path("snapshots/new/", views.new, name="new_snapshot"),
    path("snapshots/<int:pk>/", views.snapshot, name="snapshot"),
    path("snapshots/<int:pk>/compare/", views.compare, name="compare"),
    path("snapshots/comparisons/<int:pk>/", views.comparison, name="comparison"),
]
