"""The small models that are fitted on traces, and their files. `tools/fitting` makes them."""

from pathlib import Path

FOLDER = Path(__file__).parent
