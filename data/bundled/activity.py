"""The smartphone activity data, which its licence keeps out of the package."""

import tempfile
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.imports import one_at_a_time
from sta_explorer.data.cells import unique_names
from sta_explorer.data.drafts import replacing
from sta_explorer.data.errors import InputError, NeedsDownload

FILE_NAME = "activity.npz"
_OPENML_ID = 1478
# OpenML numbers the classes 1 to 6, as UCI does.
_CLASS_NAMES = (
    "WALKING",
    "WALKING_UPSTAIRS",
    "WALKING_DOWNSTAIRS",
    "SITTING",
    "STANDING",
    "LAYING",
)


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
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
            table = pd.DataFrame(arrays["X"], columns=unique_names(arrays["feature_names"]))
            names = [name.lower().replace("_", " ") for name in arrays["class_names"]]
            table["activity"] = pd.Categorical.from_codes(arrays["y"], pd.Index(names))
            if "subject" in arrays:
                table["subject"] = arrays["subject"]
            return table, arrays["is_test"].astype(bool) if "is_test" in arrays else None
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
    ) as e:
        raise InputError(f"{path} is not the activity data. Delete it and download it.") from e


def download_activity(data_dir: Path) -> Path:
    """Fetch the data from OpenML into `data_dir`. Nothing else in the package uses the network.

    OpenML's copy names neither the subjects nor the test rows, so the saved file has neither.
    """
    with one_at_a_time:
        from sklearn.datasets import fetch_openml

    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=data_dir, prefix=".download-") as scratch:
            fetched = fetch_openml(data_id=_OPENML_ID, data_home=scratch, as_frame=False)
        with replacing(data_dir / FILE_NAME) as file:
            np.savez_compressed(
                file,
                X=np.asarray(fetched.data, dtype=np.float32),
                y=np.asarray(fetched.target).astype(np.int8) - 1,
                feature_names=np.array(fetched.feature_names, dtype=str),
                class_names=np.array(_CLASS_NAMES),
            )
        return data_dir / FILE_NAME
    except (OSError, ValueError, EOFError, HTTPException) as error:
        raise InputError(
            f"The activity data could not be downloaded from OpenML ({error}). "
            f"Try again, or put {FILE_NAME} in {data_dir}."
        ) from error
