from django.contrib.auth.views import LogoutView
from django.urls import path

from curatorium.core.accounts import views
from curatorium.core.accounts.access import PUBLIC, requires

app_name = "accounts"
urlpatterns = [
    path("sign-in/", requires(PUBLIC)(views.SignIn.as_view()), name="sign_in"),
    path("sign-in/<str:secret>/", views.enter, name="enter"),
    path("sign-out/", requires(PUBLIC)(LogoutView.as_view()), name="sign_out"),
    path("account/", views.account, name="account"),
    path("account/token/", views.token, name="token"),
]
