"""The answer to an address that is no call."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt


@csrf_exempt
def unknown_call(request: HttpRequest) -> JsonResponse:
    """Left to itself Django sends a page, or a redirect that clients follow without their body."""
    advice = "/api/v1/schema/ lists them." if request.path.endswith("/") else "Addresses end with a slash."
    return JsonResponse({"detail": f"There is no such call. {advice}"}, status=404)
