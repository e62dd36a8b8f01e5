from django.urls import path

from curatorium.evaluation.benchmarks import views

app_name = "benchmarks"
urlpatterns = [
    path("benchmarks/", views.all_runs, name="list"),
    path("benchmarks/start/", views.start, name="start"),
    path("benchmarks/files/", views.add_files, name="files"),
    path("benchmarks/logs/", views.add_log, name="logs"),
    path("benchmarks/<int:pk>/", views.one_run, name="run"),
    path("benchmarks/<int:pk>/answers/", views.answers, name="answers"),
    path("benchmarks/<int:pk>/change/", views.change, name="change"),
]
