from django.urls import path

from curatorium.catalog import views

app_name = "catalog"
urlpatterns = [path("images/<int:pk>/<slug:size>.jpg", views.image, name="image")]
