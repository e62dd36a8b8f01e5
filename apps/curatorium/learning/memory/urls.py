from django.urls import path

from curatorium.learning.memory import views

app_name = "memory"
urlpatterns = [path("objects/<int:pk>/similar/", views.similar, name="similar")]
