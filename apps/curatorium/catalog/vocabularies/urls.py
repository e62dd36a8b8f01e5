from django.urls import path

from curatorium.catalog.vocabularies import views

app_name = "vocabularies"
urlpatterns = [
    path("vocabularies/", views.vocabularies, name="list"),
    path("vocabularies/turn-on/", views.turn_on, name="turn_on"),
    path("vocabularies/<int:pk>/", views.vocabulary, name="vocabulary"),
    path("vocabularies/<int:pk>/change/", views.change, name="change"),
    path("vocabularies/concepts/<int:pk>/", views.concept, name="concept"),
]
