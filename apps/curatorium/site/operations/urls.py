from django.urls import path

from curatorium.site.operations import views

app_name = "operations"
urlpatterns = [
    path("status/", views.status, name="status"),
    path("status/health/", views.health, name="health"),
]
