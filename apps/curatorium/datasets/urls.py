from django.urls import path

from curatorium.datasets import views

app_name = "datasets"
urlpatterns = [
    path("exports/", views.exports, name="exports"),
    path("exports/<int:pk>/download/", views.download, name="download"),
]
