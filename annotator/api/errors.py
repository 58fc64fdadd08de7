import logging
from typing import Any

from rest_framework import status
from rest_framework.exceptions import APIException
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.outages import outage_behind
from annotator.projects.errors import Conflict
from modeling.errors import InputError

log = logging.getLogger(__name__)


class TooLarge(APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE


def render_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if outage := outage_behind(error):
        log.error("A call failed, because %s: %s", outage, error)
        detail = f"That could not be done, because {outage}. Try again shortly."
        return Response({"detail": detail}, status=status.HTTP_503_SERVICE_UNAVAILABLE)
    if isinstance(error, InputError):
        code = status.HTTP_409_CONFLICT if isinstance(error, Conflict) else status.HTTP_400_BAD_REQUEST
        return Response({"detail": str(error)}, status=code)
    return exception_handler(error, context)
