from django.urls import path

from curatorium.pairmaking import views

app_name = "pairmaking"
urlpatterns = [
    path("make-pairs/", views.start, name="start"),
    path("make-pairs/templates/", views.templates, name="templates"),
    path("make-pairs/addresses/", views.set_addresses, name="addresses"),
    path("make-pairs/<int:pk>/", views.one_batch, name="batch"),
    path("make-pairs/<int:pk>/control/", views.control, name="control"),
]
