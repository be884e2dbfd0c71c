"""Hearing, seeing, who is who, and the referent model."""

import logging
import os
import warnings

from sidecue_models import _aliases

_aliases.install()

# The libraries read these when they are imported, so they are set before any of ours loads one.
os.environ.update(
    PYANNOTE_METRICS_ENABLED="0",
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)
# Nothing is compiled, but PyTorch would start an idle worker of 600 MB in case something were.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
# peft announces that its 1.0 will need transformers 5. Our bounds keep both below that.
warnings.filterwarnings("ignore", "Support for Transformers", FutureWarning)
# On import, bitsandbytes advises a kernel from the hub, whether or not 4 bits were asked for.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
# On a download, the hub's client finds fault with Whisper's model card, which we do not read.
logging.getLogger("huggingface_hub.repocard_data").setLevel(logging.ERROR)
# Unless it has a handler, whisperx adds one that writes to standard output, among our JSON.
logging.getLogger("whisperx").addHandler(logging.NullHandler())
