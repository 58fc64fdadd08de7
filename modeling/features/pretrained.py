"""Opening a Hugging Face model as data alone: no code that it brings or names, and no pickle."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, PreTrainedConfig
from transformers.utils import SAFE_WEIGHTS_INDEX_NAME, SAFE_WEIGHTS_NAME, cached_file, logging

from modeling.errors import InputError

# Any other implementation is a kernel, which transformers would fetch from the hub and run.
_BUILT_IN = (None, True, False, "eager", "sdpa")
_BRING_CODE_OR_PICKLES = ("quantization_config", "trust_remote_code", "transformers_weights")


def load_pretrained(kind: Any, name: str, what: str) -> tuple[Any, Any, bool]:
    """The tokenizer, the model as the Auto class `kind`, and whether every one of its weights was stored."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    if name.startswith((".", "/")) and not Path(name).is_dir():
        raise InputError(f"The {what} {name!r} could not be downloaded or opened: there is no such folder.")
    try:
        if not (config := _file(name, "config.json")):
            raise FileNotFoundError("it has no config.json")
        folder = Path(config).parent
        refuse_code(PreTrainedConfig.get_config_dict(folder)[0])
        _fetch_weights(name, folder)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model, loaded = kind.from_pretrained(
            folder,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
        # Many settings are first read when the model runs.
        with torch.no_grad():
            model(input_ids=tokenizer("a", return_tensors="pt")["input_ids"])
    except InputError as error:
        raise InputError(f"The {what} {name!r} was not opened: {error}.") from None
    # Hub, file and configuration faults share no base class, and all mean the same to the user.
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(
            f"The {what} {name!r} could not be downloaded or opened; check its name and the "
            f"connection to the model hub, or give a folder that holds it ({cause})"
        ) from error
    model.config.name_or_path = name
    return tokenizer, model, not loaded["missing_keys"]


def refuse_code(config: object) -> None:
    """For a model's configuration as a dict, with those of its parts."""
    for key, value in config.items() if isinstance(config, dict) else ():
        names_a_kernel = "implementation" in str(key) and value not in _BUILT_IN
        if names_a_kernel or (value and key in _BRING_CODE_OR_PICKLES):
            raise InputError(f"the setting {key[:60]!r} may hold or name code")
        refuse_code(value)


def _fetch_weights(name: str, folder: Path) -> None:
    """`use_safetensors` is not enough: an index may list pickles, and an adapter names another model."""
    if (folder / "adapter_config.json").exists():
        raise InputError("it is an adapter, which may hold or name code; merge it into its model")
    if _file(name, SAFE_WEIGHTS_NAME):
        return
    index = _file(name, SAFE_WEIGHTS_INDEX_NAME)
    shards = set(json.loads(Path(index).read_bytes())["weight_map"].values()) if index else set()
    if not shards or not all(shard.endswith(".safetensors") for shard in shards):
        raise InputError(
            "its weights are not in safetensors files, and pickles can run code. If you trust it, load it "
            "with transformers, write it to a folder with save_pretrained, and name that folder"
        )
    for shard in shards:
        _file(name, shard)


def _file(name: str, file: str) -> str:
    """The file's path on this machine once it is downloaded, or "" if the model has none."""
    return cached_file(name, file, _raise_exceptions_for_missing_entries=False) or ""
