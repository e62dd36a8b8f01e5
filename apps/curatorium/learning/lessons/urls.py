from django.urls import path

from curatorium.learning.lessons import applying, views

app_name = "lessons"
urlpatterns = [
    path("lessons/", views.lessons, name="list"),
    path("lessons/write/", views.write, name="write"),
    path("lessons/reflect/", views.reflect, name="reflect"),
    path("lessons/<int:pk>/", views.one_lesson, name="lesson"),
    path("lessons/<int:pk>/edit/", views.write, name="edit"),
    path("lessons/<int:pk>/change/", views.change, name="change"),
    path("lessons/<int:pk>/apply/", applying.apply_lesson, name="apply"),
    path("sandbox/", views.sandbox, name="sandbox"),
    path("sandbox/start/", views.start_trial, name="start_trial"),
    path("sandbox/<int:pk>/", views.one_trial, name="trial"),
    path("sandbox/<int:pk>/stop/", views.stop_trial, name="stop_trial"),
]
