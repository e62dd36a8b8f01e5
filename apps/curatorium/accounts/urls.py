from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from curatorium.accounts import views
from curatorium.accounts.access import PUBLIC, requires

app_name = "accounts"
urlpatterns = [
    path(
        "sign-in/", requires(PUBLIC)(LoginView.as_view(template_name="accounts/sign_in.html")), name="sign_in"
    ),
    path("sign-in/<str:secret>/", views.enter, name="enter"),
    path("sign-out/", requires(PUBLIC)(LogoutView.as_view()), name="sign_out"),
    path("account/", views.account, name="account"),
    path("account/token/", views.replace_token, name="token"),
]
