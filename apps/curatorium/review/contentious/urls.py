from django.urls import path

from curatorium.review.contentious import views

app_name = "contentious"
urlpatterns = [
    path("review/contentious/", views.queue, name="queue"),
    path("review/contentious/<int:pk>/", views.decide_value, name="decide"),
    path("review/contentious/undo/<int:pk>/", views.undo_decision, name="undo"),
    path("review/contentious/exceptions/", views.exceptions, name="exceptions"),
    path("glossaries/", views.glossaries, name="glossaries"),
    path("glossaries/check/", views.check_again, name="check"),
    path("glossaries/<int:pk>/remove/", views.remove, name="remove"),
]
