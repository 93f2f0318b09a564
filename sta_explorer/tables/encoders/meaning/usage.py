"""How a model's own files say that it is to be used, as sentence-transformers reads them."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from sta_explorer.tables.errors import InputError

POOLING, TRANSFORMER = "1_Pooling/config.json", "sentence_bert_config.json"
TOKENIZER_SETTINGS, PROMPTS = "tokenizer_config.json", "config_sentence_transformers.json"
USAGE_FILES = POOLING, TRANSFORMER, TOKENIZER_SETTINGS, PROMPTS
# For a model that gives none. It is MiniLM's documented length, which its ONNX copy leaves out.
USUAL_LENGTH = 256
_NO_LIMIT = 1_000_000  # A tokenizer without one writes a huge number.
_POOLINGS = {"mean": "mean", "mean_tokens": "mean", "cls": "first", "cls_token": "first"}


@dataclass(frozen=True)
class Usage:
    length: int
    pooling: str
    prompt: str = ""
    """What goes before each row's text."""
    search_prompt: str = ""
    pools_prompt: bool = True

    @classmethod
    def declared(cls, folder: Path, name: str) -> Self:
        pooling, prompting = _settings(folder / POOLING), _settings(folder / PROMPTS)
        prompts = prompting.get("prompts") or {}
        default = prompts.get(prompting.get("default_prompt_name"), "")
        return cls(
            _length(folder),
            _pooling(pooling, name),
            prompt=default or prompts.get("document") or prompts.get("passage") or "",
            search_prompt=prompts.get("query") or default,
            pools_prompt=pooling.get("include_prompt", True),
        )

    def in_version_2(self, folder: Path) -> Self:
        """Maps of that version were trained with no prompt, and on no tokenizer's length."""
        length = _settings(folder / TRANSFORMER).get("max_seq_length") or USUAL_LENGTH
        return replace(self, length=int(length), prompt="", search_prompt="")

    def __str__(self) -> str:
        """All that decides a row's vector."""
        return f"{self.length} {self.pooling}" + (
            self.prompt and f" {self.pools_prompt} {self.prompt}"
        )


def _settings(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _length(folder: Path) -> int:
    if length := _settings(folder / TRANSFORMER).get("max_seq_length"):
        return int(length)
    most = int(_settings(folder / TOKENIZER_SETTINGS).get("model_max_length") or _NO_LIMIT)
    # sentence-transformers 6 keeps its length there. In a bare export it is only an upper limit.
    is_declared = most < _NO_LIMIT and (folder / POOLING).is_file()
    return most if is_declared else min(most, USUAL_LENGTH)


def _pooling(settings: dict[str, Any], name: str) -> str:
    prefix = "pooling_mode_"
    switched_on = [k.removeprefix(prefix) for k in settings if k.startswith(prefix) and settings[k]]
    declared = settings.get("pooling_mode") or switched_on or "mean"
    mode, *others = [declared] if isinstance(declared, str) else declared
    if others or mode not in _POOLINGS:
        raise InputError(f"The model {name} pools by neither the mean nor the first token.")
    return _POOLINGS[mode]
