"""The flags of `sidecue doctor`."""

from sidecue_backend.cli.arguments import AddCommand, add_database_option
from sidecue_backend.cli.model_flags import add_backbone_flags


def add_command(command: AddCommand) -> None:
    doctor = command("doctor", "Check the libraries, the models, the database and the speed.")
    add_database_option(doctor)
    add_backbone_flags(doctor)
