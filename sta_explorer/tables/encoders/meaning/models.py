"""Which sentence encoder this process uses, where its files are, and fetching them.

Only whoever starts the process names the model. No link, setting or saved map leads to a file.
"""

import io
import os
import posixpath
from contextlib import suppress
from contextvars import copy_context
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from sta_core.imports import one_at_a_time
from sta_explorer.tables.encoders.meaning.usage import USAGE_FILES
from sta_explorer.tables.errors import InputError, require_extra
from sta_explorer.tables.progress import report

USUAL_MODEL = "Xenova/all-MiniLM-L6-v2"
USUAL_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
USUAL_MEGABYTES = 91
PATIENCE_SECONDS = 20
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model.onnx", "model.onnx")
# A large model keeps its numbers beside its graph, as in model.onnx_data.
WEIGHT_DATA = "model.onnx[._]data*"
# The one place that holds the choice, so that a notebook's server inherits it.
VARIABLE = "STA_TEXT_MODEL"


class NeedsModel(InputError):
    """The model is not on this machine."""


def use_text_model(model: str | Path | None = None, *, download: bool = False) -> None:
    """Choose the sentence encoder: a folder, or NAME or NAME@REVISION on Hugging Face.

    Until then it is `STA_TEXT_MODEL`, or else all-MiniLM-L6-v2. `download` fetches it if absent.
    A view that is already open keeps the model that it had.
    """
    if model is not None:
        os.environ[VARIABLE] = str(Path(model).resolve() if Path(model).is_dir() else model)
    if download:
        download_model()


def chosen_model() -> str:
    return os.environ.get(VARIABLE) or USUAL_MODEL


def locate_model() -> tuple[Path, str, str | None]:
    """Its folder, a name that shows no path, and its revision on the hub. Nothing is fetched."""
    for module in ("huggingface_hub", "onnxruntime", "tokenizers"):
        require_extra("text", module, "Text by meaning")
    if (folder := Path(chosen_model()).expanduser()).is_dir():
        return folder, folder.resolve().name, None
    name, revision = _on_the_hub()
    for file in WEIGHTS:
        if isinstance(path := _hub().try_to_load_from_cache(name, file, revision=revision), str):
            folder = Path(path).parents[file.count("/")]
            return folder, name, folder.name
    size = f" ({USUAL_MEGABYTES} MB)" if name == USUAL_MODEL else ""
    raise NeedsModel(
        f"Text by meaning needs the model {name}{size}, which is not on this machine. "
        "Fetch it with --download or, in Python, use_text_model(download=True)."
    )


def download_model() -> None:
    """A model that is here stays at its revision, and gains any of its files that it lacks."""
    try:
        _, name, revision = locate_model()
    except NeedsModel:
        _fetch(*_on_the_hub())
    else:
        if revision not in (None, USUAL_REVISION):
            with suppress(InputError):  # Offline, it is used as it is.
                _fetch(name, revision)


def _fetch(name: str, revision: str | None) -> None:
    hub = _hub()
    try:
        about = hub.model_info(name, revision=revision, timeout=PATIENCE_SECONDS)
        files = {file.rfilename for file in about.siblings}
        weights = next((file for file in WEIGHTS if file in files), None)
        pattern = posixpath.join(posixpath.dirname(weights or ""), WEIGHT_DATA)
        large = [*sorted(file for file in files if fnmatchcase(file, pattern)), weights]
        # The graph comes last, so a model that has it is whole.
        for file in (*USAGE_FILES, TOKENIZER, *large) if weights else ():
            if file in files:
                hub.hf_hub_download(name, file, revision=revision, tqdm_class=_bar(file in large))
    except (hub.errors.RepositoryNotFoundError, hub.errors.RevisionNotFoundError) as error:
        raise InputError(f"Hugging Face has no open model {chosen_model()}.") from error
    except Exception as error:  # Its two transports share no kind of error.
        why = getattr(error, "strerror", None) or "Hugging Face cannot be reached, or refuses"
        raise InputError(
            f"Could not download {name}: {why}. Offline, give a folder with --text-model, "
            "or map the text by its words."
        ) from error
    if weights is None:
        raise InputError(f"{name} has no {WEIGHTS[0]}. Choose a model in ONNX form.")


def _on_the_hub() -> tuple[str, str | None]:
    name, _, revision = chosen_model().partition("@")
    try:
        _hub().utils.validate_repo_id(name)
    except ValueError:
        raise InputError("The text model is neither a folder nor a name on Hugging Face.") from None
    return name, revision or (USUAL_REVISION if name == USUAL_MODEL else None)


def _hub() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with one_at_a_time:
        import huggingface_hub.errors
        import huggingface_hub.file_download

    return huggingface_hub


def _bar(is_reported: bool) -> type:
    """A progress bar that tells this thread's listener, from whichever thread moves it."""
    from tqdm import tqdm

    context = copy_context()

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO()})

        def display(self, *_: Any, **__: Any) -> None:
            if is_reported and self.total:
                megabytes = round(self.n / 1e6), round(self.total / 1e6)
                context.copy().run(report, "Downloading the model, in MB", *megabytes)

    return Bar
