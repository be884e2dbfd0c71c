"""Each family of backbone, as a tiny random model of its real architecture."""

import json
from dataclasses import replace
from unittest.mock import Mock

import pytest
import torch
from PIL import Image
from scipy.special import log_expit

from sidecue_backend.cli import main
from sidecue_models.datasets.pictures import Encoder, png
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.errors import ModelError
from sidecue_models.evaluation.predict import predict
from sidecue_models.referent.frames import FRAME_SIZE
from sidecue_models.referent.history import CachedHistory
from sidecue_models.referent.loading import best_device, device_for, fastest_dtype, load_backbone
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import INSTRUCTION, SYSTEM, Line, Query
from sidecue_models.referent.resolver import ReferentResolver
from sidecue_models.referent.sequence import Branch
from sidecue_models.referent.style import Style
from sidecue_models.settings import ModelSettings
from sidecue_models.training.loss import losses
from sidecue_models.training.packs import Pack, Upcoming
from sidecue_models.training.recipe import PRESETS
from sidecue_models.training.run import train


def picture(ink):
    return Image.new("RGB", FRAME_SIZE, ink)


WHO = Query("pcr", "Did she go?", "she")
DIALOGUE = Dialogue(
    "lunch",
    (0, 1, 2),
    (
        Sample(Line(0, "I am hungry."), frozenset({1, 2})),
        Sample(Line(1, "Did she go?"), frozenset({2}), ((WHO, 0),), (png(picture("red")),)),
        Sample(Line(2, "No.")),
        Sample(Line(2, "Why do you ask?"), frozenset({1}), (), (png(picture("white")),)),
    ),
)


@pytest.fixture(scope="module", params=["smolvlm", "qwen", "llama", "internvl"])
def settings(request, tiny):
    return ModelSettings(backbone=tiny(request.param), adapter="none")


@pytest.fixture(scope="module")
def backbone(settings):
    return load_backbone(settings, dtype=torch.float32)


def live_losses(referent, work):
    predictions = predict(referent, [DIALOGUE], Encoder(referent.backbone, work)).predictions
    return [
        -p.verdict.vlm[p.answer].item() for p in sorted(predictions, key=lambda p: bool(p.asked))
    ]


def test_a_training_pack_with_its_forecasts_answers_as_the_live_path_does(backbone, tmp_path):
    lines = [Encoder(backbone, tmp_path).line(sample) for sample in DIALOGUE.samples]
    pack = Pack(DIALOGUE, (Upcoming(0, tuple(lines[1:]), with_words=True),))
    found = losses(backbone, pack, lines)
    packed = [loss.item() for loss in found.answers]
    assert packed == pytest.approx(live_losses(Referent(backbone), tmp_path), abs=1e-4)
    (reader := CachedHistory(backbone, window=10)).add(lines[0])
    second = -reader.next_speaker(DIALOGUE.players, after=[1])[2]
    assert found.forecast[1].item() == pytest.approx(second.item(), abs=1e-4)


def test_a_trait_is_trained_as_the_live_path_reads_it(backbone):
    lines = [Line(2, "Hello."), Line(1, "Can you hear me?")]
    samples = Sample(lines[0]), Sample(lines[1], traits=(("waits", True), ("nobody", False)))
    found = losses(backbone, Pack(Dialogue("call", (0, 1, 2), samples)), lines)
    resolver = ReferentResolver(Referent(backbone, traits=("nobody", "waits")))
    resolver.add(lines[0])
    odds = resolver.understand(lines[1], [0, 2]).traits
    assert odds["waits"] != pytest.approx(odds["nobody"])
    expected = -log_expit([odds["waits"], -odds["nobody"]])
    assert [loss.item() for loss in found.traits] == pytest.approx(expected, abs=1e-4)


def test_an_adapter_that_has_learnt_no_trait_gives_none(backbone):
    assert ReferentResolver(Referent(backbone)).understand(Line(1, "Well?"), [0]).traits == {}


def test_a_frame_changes_its_own_answer_and_no_earlier_one(backbone):
    def slots(ink):
        framed = Line(1, "Well?", frames=(backbone.encode(picture(ink)),))
        return backbone.read([Line(2, "Hello."), framed]).slots

    dark, light = slots("black"), slots("white")
    assert torch.allclose(dark[0], light[0], atol=1e-5)
    assert not torch.allclose(dark[1], light[1], atol=1e-4)


@pytest.mark.parametrize("family", ["qwen", "llama"])
def test_reading_a_frame_equals_the_stock_forward_pass(tiny, family):
    backbone = load_backbone(ModelSettings(backbone=tiny(family)), dtype=torch.float32)
    frame, model, read = Image.effect_noise(FRAME_SIZE, 60).convert("RGB"), backbone.model, []
    backbone.language.embed_tokens.register_forward_pre_hook(lambda _, ids: read.append(ids[0]))
    tokens = backbone.encode(frame)
    ours = backbone.read([Line(1, "Well?", frames=(tokens,))]).slots[0]
    given = dict(backbone._pixels(frame))
    if family == "qwen":
        model.config.vision_start_token_id, model.config.image_token_id = int(read[1]), 7
        read.insert(2, torch.full([tokens.shape[0] * tokens.shape[1]], 7))
    else:
        [[tiles]] = given.pop("num_tiles")
        follows = torch.arange(sum(map(len, read))) >= len(read[0])
        given["cross_attention_mask"] = (follows[:, None] & (torch.arange(4) < tiles))[
            None, :, None
        ].long()
    stock = model.model(input_ids=torch.cat(read)[None], **given).last_hidden_state[0, -1]
    assert torch.allclose(ours, stock, atol=1e-3)


def test_any_other_model_reads_a_frame_as_its_own_processor_and_forward_pass_do(tiny):
    backbone = load_backbone(ModelSettings(backbone=tiny("internvl")), dtype=torch.float32)
    frame, line = Image.effect_noise(FRAME_SIZE, 60).convert("RGB"), Line(1, "Well?")
    ours = backbone.read([replace(line, frames=(backbone.encode(frame),))]).slots[0]
    opening = f"<|im_start|>user\n{SYSTEM}\n{INSTRUCTION}"
    given = backbone._processor([frame], f"{opening}<IMG_CONTEXT>\n", return_tensors="pt")
    ids = torch.cat([given.input_ids, torch.tensor([backbone.ids(line.words)])], dim=1)
    stock = backbone.model.model(ids, given.pixel_values).last_hidden_state[0, -1]
    assert torch.allclose(ours, stock, atol=1e-3)


def test_layers_that_are_moved_to_onnx_runtime_answer_as_before(tiny, tmp_path):
    settings = ModelSettings(backbone=tiny("smolvlm"), cache=tmp_path)
    moved, kept = (load_backbone(settings, None, torch.float32, live) for live in (True, False))
    assert not isinstance(moved.language, torch.nn.Module)
    lines = [Line(1, "Well?", frames=(moved.encode(picture("red")),))]
    assert torch.allclose(moved.read(lines).slots, kept.read(lines).slots, atol=1e-3)


def test_a_frames_patches_have_the_stock_float32_positions_in_every_number_type(tiny):
    def positions(dtype, encode):
        backbone, seen = load_backbone(ModelSettings(backbone=tiny("smolvlm")), dtype=dtype), []
        table = backbone.model.model.vision_model.embeddings.position_embedding
        table.register_forward_pre_hook(lambda _, ids: seen.extend(ids[0].flatten().tolist()))
        encode(backbone)
        return seen

    pixels = torch.zeros(1, 3, *FRAME_SIZE[::-1])
    stock = positions(torch.float32, lambda b: b.model.model.vision_model(pixels))
    assert positions(torch.bfloat16, lambda b: b.encode(picture("red"))) == stock


@pytest.mark.parametrize(
    ("gigabytes", "options", "is_training", "device"),
    [
        (1, {}, False, "cpu"),
        (1, {"device": "cuda"}, False, "cuda"),
        (1, {}, True, "mps"),
        (16, {}, False, "mps"),
        (16, {"device": "cpu"}, True, "cpu"),
    ],
)
def test_a_gpu_is_used_only_if_asked_for_or_needed(
    tmp_path, monkeypatch, gigabytes, options, is_training, device
):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    with (tmp_path / "model.safetensors").open("wb") as sparse:
        sparse.truncate(gigabytes * 2**30)
    assert device_for(tmp_path, ModelSettings(**options), is_training).type == device


def test_an_old_card_is_passed_over_and_emulated_bfloat16_is_not_used(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch, "ones", Mock(side_effect=RuntimeError("no kernel image")))
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation
    )
    assert (best_device().type, fastest_dtype(torch.device("cuda"))) == ("cpu", torch.float32)


def test_a_forecast_has_speakers_and_words_and_leaves_the_history_alone(backbone):
    asked, left = CachedHistory(backbone, window=10), CachedHistory(backbone, window=10)
    for reader in (asked, left):
        reader.add(Line(1, "Hello."))
    speakers = asked.forecast_speakers([1, 2], turns=2)
    assert len(speakers) == len(asked.forecast_words(speakers)) == 2
    assert set(speakers) <= {1, 2}
    for reader in (asked, left):
        reader.add(Line(2, "Are you well?"))
    assert torch.allclose(asked.answer()[0], left.answer()[0], atol=1e-4)


def test_the_papers_recipe_trains_saves_loads_and_answers(settings, tmp_path):
    recipe = replace(PRESETS["paper"], rank=8, learning_rate=0.02, passes=25, packs_per_step=1)
    recipe = replace(recipe, forecast_weight=0.05, style=Style(layout="grid", forecast=1))
    train(settings, [DIALOGUE], [], tmp_path, recipe)
    trained = Referent.load(settings.model_copy(update={"adapter": str(tmp_path)}))
    assert trained.style == recipe.style
    assert sum(live_losses(trained, tmp_path)) < 0.7 * sum(
        live_losses(Referent.load(settings), tmp_path)
    )


def test_smolvlm2_trains_and_answers_in_four_bits(tmp_path, capsys):
    turns = [{"speaker": "Player1", "text": "I trust Player2."}]
    (games := tmp_path / "a.jsonl").write_text(json.dumps({"id": 1, "players": 4, "turns": turns}))
    assert main(["train", "--werewolf", str(games), "--out", str(tmp_path), "--four-bit"]) == 0
    assert (
        main(["eval", "werewolf", str(games), "--adapter", str(tmp_path), "--four-bit", "--json"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["n"] == 1
    hidden = []
    for four_bit in (False, True):
        backbone = load_backbone(ModelSettings(four_bit=four_bit))
        layer = backbone.language.layers[0].self_attn.q_proj
        assert (type(layer).__name__ == "Linear4bit") == four_bit
        hidden += backbone.read([Line(1, "Hello.")], [Branch(0, (5,))]).slots.float()
    assert torch.cosine_similarity(*hidden, dim=0) > 0.8


def test_a_large_backbone_is_refused_with_the_shipped_adapter_before_any_download():
    with pytest.raises(ModelError, match="does not fit Qwen/"):
        Referent.load(ModelSettings(backbone="Qwen"))
