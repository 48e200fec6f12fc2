"""Turkle's worker pages, and the account pages that they link to."""

from django.urls import include, path

urlpatterns = [path("", include("turkle.urls")), path("", include("django.contrib.auth.urls"))]
