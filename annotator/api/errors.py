from typing import Any

from rest_framework import status
from rest_framework.exceptions import APIException
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.projects.errors import Conflict
from modeling.errors import InputError


class TooLarge(APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE


def render_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        code = status.HTTP_409_CONFLICT if isinstance(error, Conflict) else status.HTTP_400_BAD_REQUEST
        return Response({"detail": str(error)}, status=code)
    return exception_handler(error, context)
