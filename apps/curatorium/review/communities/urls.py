from django.urls import path

from curatorium.review.communities import own_pages, staff_pages, withholding_pages

app_name = "communities"
urlpatterns = [
    path("community/objects/", own_pages.start, name="start"),
    path("community/objects/<int:pk>/", own_pages.one_object, name="object"),
    path("community/suggestions/", own_pages.suggestions, name="suggestions"),
    path("communities/", staff_pages.listed, name="list"),
    path("communities/<int:pk>/", staff_pages.one, name="one"),
    path("communities/objects/", staff_pages.choose_objects, name="choose"),
    path("withholdings/", withholding_pages.withholdings, name="withholdings"),
    path("withholdings/new/", withholding_pages.withhold, name="withhold"),
    path("withholdings/<int:pk>/", withholding_pages.withholding, name="withholding"),
]
