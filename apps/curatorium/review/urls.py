from django.urls import path

from curatorium.review import views

app_name = "review"
urlpatterns = [
    path("review/", views.next_item, name="next"),
    path("review/<int:pk>/", views.item, name="item"),
    path("review/undo/<int:pk>/", views.undo_submission, name="undo"),
]
