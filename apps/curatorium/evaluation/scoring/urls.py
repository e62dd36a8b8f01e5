from django.urls import include, path

from curatorium.evaluation.scoring import views

_OF_A_SCORE = [
    path("slices/", views.slices),
    path("objects/", views.objects),
    path("review/", views.review),
    path("download/", views.download),
]

app_name = "scoring"
urlpatterns = [
    path("scores/", views.latest, name="latest"),
    path("scores/leaderboard/", views.leaderboard, name="leaderboard"),
    path("scores/compare/", views.compared, name="compare"),
    path("scores/keep/", views.keep, name="keep"),
    path("scores/keep/<int:pk>/", views.keeping, name="keeping"),
    path("scores/kept/<int:kept>/", views.kept, name="kept"),
    path("scores/kept/<int:kept>/", include(_OF_A_SCORE)),
    path("scores/<int:run>/", views.of_run, name="run"),
    path("scores/<int:run>/", include(_OF_A_SCORE)),
    path("pairs/answers/<int:pk>/", views.answers, name="answers"),
]
