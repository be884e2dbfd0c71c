"""sidecue account"""

import secrets
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from sidecue_backend.accounts import people
from sidecue_backend.database import Database, cause
from sidecue_backend.database.tables import Account
from sidecue_backend.errors import UsageError
from sidecue_backend.settings import ServerSettings

PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is mistaken for another


def run(options: Namespace) -> None:
    with opened(options) as database:
        if options.action == "list":
            _list(database)
        elif options.action == "delete":
            _delete(database, options.name, options.yes)
        else:
            print(_new_password(database, options.name, is_new=options.action == "create"))


@contextmanager
def opened(options: Namespace) -> Iterator[Database]:
    settings = ServerSettings()
    with closing(Database(settings.home, options.database or settings.database)) as database:
        try:
            yield database
        except SQLAlchemyError as error:
            raise UsageError(f"Cannot use the database: {cause(error)}") from None


def _new_password(database: Database, name: str, is_new: bool) -> str:
    groups = ("".join(secrets.choice(PASSWORD_LETTERS) for _ in range(4)) for _ in range(4))
    password_hash = people.hash_password(password := "-".join(groups))
    with database.begin() as tx:
        account = people.create(tx, name, is_wearer=True) if is_new else people.named(tx, name)
        people.set_password(tx, account, password_hash)
    print(f"{account.name} can sign in with this password, and then change it:", file=sys.stderr)
    return password


def _list(database: Database) -> None:
    with database.begin() as tx:
        for account in tx.scalars(select(Account).order_by(Account.folded_name)):
            role = "wearer" if account.is_wearer else "caregiver"
            print(f"{account.name:<20} {role}{'' if account.password_hash else ', no password'}")


def _delete(database: Database, name: str, is_confirmed: bool) -> None:
    with database.begin() as tx:
        account = people.named(tx, name)
        if not is_confirmed:
            raise UsageError(f"This deletes {account.name}'s account and log for good. Add --yes.")
        people.remove(tx, account)
    database.scrub()
    print(f"Deleted {account.name}.", file=sys.stderr)
