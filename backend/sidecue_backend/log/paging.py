"""Long lists, a page at a time."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel
from sqlalchemy import Row, Select, func, select

from sidecue_backend.database import Transaction

Item = TypeVar("Item")


class Paging(NamedTuple):
    limit: int
    offset: int = 0


class Page(BaseModel, Generic[Item]):
    """Part of a list, and the length of all of it."""

    items: list[Item]
    total: int


def page_of(
    tx: Transaction,
    query: Select[*tuple[Any, ...]],
    paging: Paging,
    view: Callable[[Row[*tuple[Any, ...]]], Item],
) -> Page[Item]:
    total = tx.execute(select(func.count()).select_from(query.order_by(None).subquery()))
    rows = tx.execute(query.limit(paging.limit).offset(paging.offset))
    return Page(total=total.scalar_one(), items=[view(row) for row in rows])
