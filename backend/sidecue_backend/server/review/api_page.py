"""The OpenAPI description, as a page that needs no other host."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response

from sidecue_backend.server.review.rendering import render

router = APIRouter()


@router.get("/docs")
def docs(request: Request) -> Response:
    description = request.app.openapi()
    groups: defaultdict[str, list[tuple[str, str, object]]] = defaultdict(list)
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            groups[operation["tags"][0]].append((method.upper(), path, operation))
    schemas: dict[str, Any] = description["components"]["schemas"]
    return render(request, "api", groups=groups, schemas=schemas)
