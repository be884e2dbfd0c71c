"""The dialogue model in PyTorch, which is needed only to train it and to export it once."""

from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from sidecue_models.cue.dialogue import ADDRESSEES
from sidecue_models.cue.passage import Mark, Role
from sidecue_models.files.exports import export
from sidecue_models.files.quantising import quantise_rotated
from sidecue_models.files.sessions import optimise

RANK = 16
OUTPUTS = len(ADDRESSEES) + 1  # the last is whether the turn waits
PADDING = 1


class Dialogue(torch.nn.Module):
    """A frozen text encoder, with low-rank adapters and a few small layers of our own."""

    def __init__(self, encoder: Path) -> None:
        super().__init__()
        adapters = LoraConfig(
            r=RANK, lora_alpha=2 * RANK, target_modules=r"encoder\..*\.(query|key|value|dense)"
        )
        base = AutoModel.from_pretrained(
            encoder,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",  # on a processor, it trains in two thirds of the time
        )
        self.encoder = inject_adapter_in_model(adapters, base)
        width = base.config.hidden_size
        self.roles, self.marks = (
            torch.nn.Embedding(len(kind), width, _weight=torch.zeros(len(kind), width))
            for kind in (Role, Mark)
        )
        self.head = torch.nn.Linear(width, OUTPUTS)

    def forward(self, passages: torch.Tensor) -> torch.Tensor:
        """From (passage, token, 3) to (passage, output)."""
        ids, roles, marks = passages[..., 0], passages[..., 1], passages[..., 2]
        given = self.encoder.get_input_embeddings()(ids) + self.roles(roles) + self.marks(marks)
        is_token = (ids != PADDING).long()
        is_judged = (roles == Role.JUDGED.value).long() * is_token
        states = self.encoder(inputs_embeds=given, attention_mask=is_token).last_hidden_state
        shares = is_judged.float() / is_judged.sum(dim=1, keepdim=True)
        outputs: torch.Tensor = (self.head(states) * shares[..., None]).sum(dim=1)
        return outputs

    @property
    def own(self) -> dict[str, torch.nn.Parameter]:
        """What is trained, and so what is saved."""
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def save(self, path: Path) -> None:
        save_file({name: each.detach().half() for name, each in self.own.items()}, path)

    def restore(self, path: Path) -> None:
        saved = load_file(path)
        for name, each in self.own.items():
            each.data.copy_(saved[name])


def export_dialogue(encoder: Path, weights: Path, folder: Path) -> Path:
    network = Dialogue(encoder).eval()
    network.restore(weights)
    for layer in network.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()
    example = torch.ones(1, 8, 3, dtype=torch.int64)
    path = export(network, [example], folder, varying=[[1]], int8=["Gather"], opset=20)
    quantise_rotated(path)
    optimise(path)
    return path
