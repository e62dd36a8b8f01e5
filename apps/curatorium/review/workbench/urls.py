from django.urls import path

from curatorium.review.workbench import browsing, desk

app_name = "workbench"
urlpatterns = [
    path("pairs/", browsing.pairs, name="pairs"),
    path("pairs/of/<int:pk>/", browsing.entity, name="entity"),
    path("pairs/answers/", browsing.start_run, name="start_run"),
    path("pairs/next/", desk.next_pair, name="next"),
    path("pairs/<int:pk>/", desk.one_pair, name="pair"),
    path("pairs/<int:pk>/diff/", desk.diff, name="diff"),
    path("pairs/undo/<int:pk>/", desk.undo, name="undo"),
]
