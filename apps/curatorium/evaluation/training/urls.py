from django.urls import path

from curatorium.evaluation.training import views

app_name = "training"
urlpatterns = [
    path("training/", views.all_trainings, name="list"),
    path("training/<int:pk>/", views.one_training, name="training"),
    path("training/<int:pk>/change/", views.change, name="change"),
]
