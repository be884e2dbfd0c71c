import numpy as np
import pytest
import torch

from sidecue_models.files.exports import export
from sidecue_models.files.quantising import quantise_rotated
from sidecue_models.files.sessions import run, session


@pytest.mark.parametrize("width", [576, 48, 7])
def test_a_huge_token_leaves_the_others_their_precision(tmp_path, width):
    torch.manual_seed(0)
    layer, tokens = torch.nn.Linear(width, 32, bias=False), torch.randn(1, 5, width)
    tokens[0, 0, 3], tokens[0, 1] = 2000, 0
    quantise_rotated(path := export(layer, [tokens], tmp_path, [[1]], quietly=True))
    [found], wanted = run(session(path), tokens.numpy()), layer(tokens).detach().numpy()
    errors, sizes = (np.linalg.norm(each[0], axis=1) for each in (found - wanted, wanted))
    assert (errors <= 0.04 * sizes + 1e-9).all()
