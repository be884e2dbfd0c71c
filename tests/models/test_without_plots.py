import subprocess
import sys

PROGRAM = """
import sys
from sidecue_models.seeing.without_plots import plots_postponed
with plots_postponed():
    from mediapipe.tasks.python.vision import drawing_utils
print("matplotlib" in sys.modules, drawing_utils.plt.figure.__module__)
"""


def test_mediapipe_loads_matplotlib_only_once_it_plots():
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True)
    assert printed.split() == ["False", "matplotlib.pyplot"]
