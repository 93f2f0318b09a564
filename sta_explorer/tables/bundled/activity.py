"""The smartphone activity data, which its licence keeps out of the package."""

import hashlib
import json
import tempfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_explorer.tables.bundled.activity_subjects import uci_subjects
from sta_explorer.tables.cells import unique_names
from sta_explorer.tables.drafts import replacing
from sta_explorer.tables.errors import InputError, NeedsDownload, damage_of
from sta_explorer.tables.formats import read_table

FILE_NAME = "activity.npz"
OPENML_URL = "https://www.openml.org/api/v1/json/data/1478"
# For each wait, not for the whole download.
TIMEOUT_SECONDS = 60.0
# OpenML numbers the classes 1 to 6, as UCI does.
_CLASS_NAMES = "walking", "walking upstairs", "walking downstairs", "sitting", "standing", "laying"


def has_activity(data_dir: Path | None) -> bool:
    return data_dir is not None and (data_dir / FILE_NAME).is_file()


def read_activity(data_dir: Path | None) -> tuple[pd.DataFrame, NDArray[np.bool_] | None]:
    """The table, and its test rows if the file marks them."""
    if data_dir is None or not has_activity(data_dir):
        raise NeedsDownload(
            "The activity data is not bundled, because its licence forbids commercial use. "
            f"Download it from OpenML, or put {FILE_NAME} in the data folder."
        )
    path = data_dir / FILE_NAME
    try:
        with damage_of("NumPy"), path.open("rb") as stream, np.load(stream) as arrays:
            table = pd.DataFrame(arrays["X"], columns=unique_names(arrays["feature_names"]))
            names = [name.lower().replace("_", " ") for name in arrays["class_names"]]
            table["activity"] = pd.Categorical.from_codes(arrays["y"], pd.Index(names))
            if "subject" in arrays:
                table["subject"] = arrays["subject"]
            is_test = arrays["is_test"].astype(bool) if "is_test" in arrays else None
    except InputError as e:
        raise InputError(f"{path} is not the activity data. Delete it and download it.") from e
    if "subject" not in table and (known := uci_subjects(table["activity"].cat.codes.to_numpy())):
        table["subject"], is_test = known[0], known[1] if is_test is None else is_test
    return table, is_test


def download_activity(data_dir: Path) -> Path:
    """Fetch the data from OpenML into `data_dir`. OpenML's copy does not name the subjects."""
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=data_dir, prefix=".download-") as scratch:
            frame = read_table(_fetch(Path(scratch, "activity.arff"))).frame
        classes = frame.pop(frame.columns[-1]).astype(str).to_numpy(np.int8) - 1
        with replacing(data_dir / FILE_NAME) as file:
            np.savez_compressed(
                file,
                X=frame.to_numpy(np.float32),
                y=classes,
                feature_names=np.array(frame.columns, dtype=str),
                class_names=np.array(_CLASS_NAMES),
            )
        return data_dir / FILE_NAME
    except (OSError, ValueError, KeyError, HTTPException) as error:
        raise InputError(
            f"The activity data could not be downloaded from OpenML ({error}). "
            f"Try again, or put {FILE_NAME} in {data_dir}."
        ) from error


def _fetch(path: Path) -> Path:
    """scikit-learn's `fetch_openml` takes no timeout, so it can wait for ever."""
    with urlopen(OPENML_URL, timeout=TIMEOUT_SECONDS) as reply:
        about = json.load(reply)["data_set_description"]
    with urlopen(about["url"], timeout=TIMEOUT_SECONDS) as reply:
        content = reply.read()
    if hashlib.md5(content, usedforsecurity=False).hexdigest() != about["md5_checksum"]:
        raise ValueError("the file does not match its checksum")
    path.write_bytes(content)
    return path
