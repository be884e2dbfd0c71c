"""Makes the conversations that Sidecue's fitted parts learn from and are measured on.

It needs `../shared`: the corpora, and `reenact.py`, which reads AMI and draws the faces.
"""

import os
import sys
from pathlib import Path

import sidecue_models  # noqa: F401  It turns off its dependencies' telemetry.

SHARED = Path(__file__).absolute().parents[3] / "shared"
DATA = SHARED / "data"
WORK = Path(os.environ.get("SCENES", "scenes"))  # everything that is made goes here
sys.path.append(str(SHARED / "tools"))
