"""The arguments of `sidecue token` and `sidecue account`."""

from argparse import ArgumentParser
from collections.abc import Callable

from sidecue_backend.arguments import between


def add_database_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--database", metavar="URL", help="a postgresql:// URL (default: SQLite in SIDECUE_HOME)"
    )


def add_account_commands(command: Callable[[str, str], ArgumentParser]) -> None:
    action = _actions(command("token", "Make, list and revoke device tokens."))
    create = action("create", "Print a new device token for a wearer.")
    create.add_argument("name", help="the wearer, who is made if need be")
    create.add_argument("--device", default="Device", help="what to call it in lists")
    action("list", "List every wearer's devices.")
    revoke = action("revoke", "Revoke a device's token, and end its live session.")
    revoke.add_argument("id", type=between(int, 1, 2**31 - 1), help="as `token list` shows it")

    action = _actions(command("account", "Make, list and delete accounts, and reset passwords."))
    action("create", "Make a wearer's account, and print its password.").add_argument("name")
    action("reset", "Print a new password, and sign the account out.").add_argument("name")
    action("list", "List the accounts.")
    remove = action("delete", "Delete an account, with all its sessions, devices and notes.")
    remove.add_argument("name")
    remove.add_argument("--yes", action="store_true", help="do it; it cannot be undone")


def _actions(parser: ArgumentParser) -> Callable[[str, str], ArgumentParser]:
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, summary: str) -> ArgumentParser:
        add_database_option(added := actions.add_parser(name, help=summary, description=summary))
        return added

    return action
