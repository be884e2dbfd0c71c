"""The flags of `sidecue account`."""

from sidecue_backend.cli.arguments import AddCommand, actions_of


def add_command(command: AddCommand) -> None:
    action = actions_of(command("account", "Make, list and delete accounts, and reset passwords."))
    action("create", "Make a wearer's account, and print its password.").add_argument("name")
    action("reset", "Print a new password, and sign the account out.").add_argument("name")
    action("list", "List the accounts.")
    remove = action("delete", "Delete an account, with all its sessions, devices and notes.")
    remove.add_argument("name")
    remove.add_argument("--yes", action="store_true", help="do it; it cannot be undone")
