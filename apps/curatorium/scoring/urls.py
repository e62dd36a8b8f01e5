from django.urls import path

from curatorium.scoring import pair_views, views

app_name = "scoring"
urlpatterns = [
    path("scores/", views.latest, name="latest"),
    path("scores/<int:pk>/", views.scores, name="run"),
    path("pairs/answers/<int:pk>/", pair_views.answers, name="answers"),
]
