"""The flags of `sidecue token`."""

from sidecue_backend.cli.arguments import AddCommand, actions_of, between


def add_command(command: AddCommand) -> None:
    action = actions_of(command("token", "Make, list and revoke device tokens."))
    create = action("create", "Print a new device token for a wearer.")
    create.add_argument("name", help="the wearer, who is made if need be")
    create.add_argument("--device", default="Device", help="what to call it in lists")
    action("list", "List every wearer's devices.")
    revoke = action("revoke", "Revoke a device's token, and end its live session.")
    revoke.add_argument("id", type=between(int, 1, 2**31 - 1), help="as `token list` shows it")
