"""sidecue token"""

import sys
from argparse import Namespace

from sqlalchemy import select

from sidecue_backend.accounts import devices
from sidecue_backend.cli.commands.account import opened
from sidecue_backend.database.tables import Device
from sidecue_backend.errors import Missing
from sidecue_backend.stream.tokens import Tokens


def run(options: Namespace) -> None:
    with opened(options) as database:
        if options.action == "create":
            print(Tokens(database).create(options.name, options.device))
            return
        with database.begin() as tx:
            if options.action == "list":
                print(f"{'ID':>4}  {'Wearer':<20} {'Device':<20} Last used")
                for each in tx.scalars(select(Device).order_by(Device.wearer_id, Device.id)):
                    used = (
                        f"{each.used_at.astimezone():%Y-%m-%d %H:%M}" if each.used_at else "never"
                    )
                    print(f"{each.id:>4}  {each.wearer.name:<20} {each.name:<20} {used}")
                return
            if (device := tx.get(Device, options.id)) is None:
                raise Missing(f"No device has the ID {options.id}. See `sidecue token list`.")
            devices.revoke(tx, device.wearer, device.id)
        print(f"Revoked {device.wearer.name}'s {device.name}.", file=sys.stderr)
