from contextlib import ExitStack, closing

import pytest
from fakes import fake_stages

from sidecue_backend.app import create_app, serving
from sidecue_backend.tokens import Tokens


@pytest.fixture
def start_server(home):
    """Starts a real server on loopback, and gives its URL and a token."""
    with ExitStack() as stack:

        def start(stages=None, most_sessions=4):
            tokens = stack.enter_context(closing(Tokens(home)))
            app = create_app(stages or fake_stages(), tokens, most_sessions)
            return stack.enter_context(serving(app)), tokens.create("Sam")

        yield start
