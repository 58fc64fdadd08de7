from typing import Any

from django.core.management import BaseCommand, CommandError
from django.urls import reverse

from annotator.projects.accounts import create_setup_token


class Command(BaseCommand):
    help = "Prints the path of a one-use page that creates the first site admin."

    def handle(self, *args: Any, **options: Any) -> str:
        token = create_setup_token()
        if token is None:
            raise CommandError("There is already a site admin. `tightlink reset-password` lets them back in.")
        return reverse("first-admin", args=[token])
