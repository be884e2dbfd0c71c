"""sidecue token create"""

from argparse import Namespace
from contextlib import closing

from sidecue_backend.settings import ServerSettings
from sidecue_backend.tokens import Tokens


def run(options: Namespace) -> None:
    settings = ServerSettings()
    with closing(Tokens(settings.home, options.database or settings.database)) as tokens:
        print(tokens.create(options.name))
