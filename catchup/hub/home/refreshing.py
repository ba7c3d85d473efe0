from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_cache_control


def render_live(request: HttpRequest, page: str, part: str, context: dict[str, Any]) -> HttpResponse:
    """The whole page, or for its script only the part that changes."""
    response = render(request, part if "HX-Request" in request.headers else page, context)
    # Both have one URL, and Back must not show the part in place of the page.
    patch_cache_control(response, no_store=True)
    return response
