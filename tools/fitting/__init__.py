"""Fits the models in `sidecue_models.fitted` on the traces that `tools.scenes` records."""

import tools.scenes  # noqa: F401  It puts the shared scorer on the path.
