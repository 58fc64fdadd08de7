"""A model's files are data, whoever made them."""

import json

import pytest
import safetensors.torch
import torch
from transformers import AutoModelForTokenClassification

from modeling.candidates.token_model import TokenModel
from modeling.errors import InputError
from modeling.features.encoder import Encoder
from tests.modeling.tiny_tagger import tiny_token_model

pytestmark = pytest.mark.parametrize("load", [Encoder, TokenModel])


@pytest.fixture
def folder(tmp_path):
    return tiny_token_model(tmp_path / "model")


def amend(file, **settings):
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


def pickled(folder, name):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    torch.save(weights, folder / name)
    (folder / "model.safetensors").unlink()
    return weights


def test_pickled_weights_are_refused_with_a_way_to_convert_them(load, folder):
    pickled(folder, "pytorch_model.bin")
    with pytest.raises(InputError, match=r"not in safetensors files.*save_pretrained"):
        load(str(folder))


def test_an_index_of_safetensors_cannot_list_a_pickle(load, folder):
    index = {"metadata": {}, "weight_map": dict.fromkeys(pickled(folder, "vocab.model"), "vocab.model")}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match="not in safetensors files"):
        load(str(folder))


def test_safetensors_in_several_files_are_opened(load, folder):
    model = AutoModelForTokenClassification.from_pretrained(folder)
    model.save_pretrained(folder / "parts", max_shard_size=200)
    (folder / "model.safetensors").unlink()
    for part in (folder / "parts").iterdir():
        part.replace(folder / part.name)
    assert len(list(folder.glob("*.safetensors"))) > 1
    load(str(folder))


@pytest.mark.parametrize(
    "setting",
    [
        {"attn_implementation": "someone/kernel"},
        {"text_config": {"_attn_implementation_internal": {"": "someone/kernel"}}},
        {"quantization_config": {"quant_method": "fp8"}},
        {"transformers_weights": "adapter_model.bin"},
        {"trust_remote_code": True},
    ],
)
def test_a_configuration_that_could_bring_code_is_refused(load, folder, setting):
    amend(folder / "config.json", **setting)
    with pytest.raises(InputError, match="may hold or name code"):
        load(str(folder))


def test_a_model_that_opens_but_cannot_run_is_refused(load, folder):
    amend(folder / "tokenizer_config.json", model_max_length="many")
    with pytest.raises(InputError, match="could not be downloaded or opened"):
        load(str(folder))


def test_an_adapter_is_refused(load, folder):
    (folder / "adapter_config.json").write_text('{"base_model_name_or_path": "someone/model"}')
    with pytest.raises(InputError, match="it is an adapter"):
        load(str(folder))


def test_a_models_own_code_is_never_run(load, folder, tmp_path):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    classes = dict.fromkeys(["AutoConfig", "AutoModel", "AutoModelForTokenClassification"], "own.Own")
    amend(folder / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Own", "own.Own"]})
    amend(folder / "config.json", auto_map=classes, _attn_implementation_autoset=True)
    load(str(folder))
    amend(folder / "config.json", model_type="own")
    with pytest.raises(InputError, match="custom code"):
        load(str(folder))
    assert not (tmp_path / "ran").exists()
