"""Gathers every command's flags."""

from argparse import ArgumentParser

from sidecue_backend.cli.arguments import AddCommand
from sidecue_backend.cli.commands import (
    account_flags,
    bench_flags,
    bridge_flags,
    cluster_flags,
    demo_flags,
    doctor_flags,
    eval_flags,
    replay_flags,
    serve_flags,
    token_flags,
    train_flags,
)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "sidecue", description="A listening aid: who is speaking, and whether it is to you."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    for flags in (demo_flags, replay_flags, serve_flags, cluster_flags, doctor_flags, bridge_flags):
        flags.add_command(command)
    add_account_commands(command)
    add_model_commands(command)
    return parser


def add_account_commands(command: AddCommand) -> None:
    for flags in (token_flags, account_flags):
        flags.add_command(command)


def add_model_commands(command: AddCommand) -> None:
    for flags in (train_flags, eval_flags, bench_flags):
        flags.add_command(command)
