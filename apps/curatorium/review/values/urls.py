from django.urls import path

from curatorium.review.values import reconciling_views, views

app_name = "values"
urlpatterns = [
    path("values/", views.values, name="list"),
    path("values/replace/", views.replace, name="replace"),
    path("values/replacements/", views.replacements, name="replacements"),
    path("values/replacements/<int:pk>/", views.one_replacement, name="replacement"),
    path("values/reconcile/", reconciling_views.one_value, name="reconcile"),
    path("values/reconcile/clear/", reconciling_views.clear_matches, name="clear"),
]
