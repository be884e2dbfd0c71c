import sys

from sidecue_backend.cli import main

sys.exit(main())
