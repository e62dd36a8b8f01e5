from django.urls import path

from curatorium.inference.proposals import profile_views, views

app_name = "proposals"
urlpatterns = [
    path("objects/<int:pk>/ask/", views.ask, name="ask"),
    path("questions/<int:pk>/", views.one_question, name="question"),
    path("models/", profile_views.profiles, name="profiles"),
    path("models/new/", profile_views.edit, name="new_profile"),
    path("models/default/", profile_views.default, name="default_profile"),
    path("models/<int:pk>/", profile_views.edit, name="profile"),
    path("models/<int:pk>/try/", profile_views.try_out, name="try_profile"),
    path("models/<int:pk>/delete/", profile_views.delete, name="delete_profile"),
]
