from django.urls import path

from curatorium.scoring import views

app_name = "scoring"
urlpatterns = [
    path("scores/", views.latest, name="latest"),
    path("scores/<int:pk>/", views.scores, name="run"),
]
