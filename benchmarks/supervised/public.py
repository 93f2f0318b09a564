"""Public tables, from the R data packages that Debian ships. Each has its target in `label`.

They keep their authors' terms, which each package's help pages give.
"""

import lzma
import os
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Source:
    """`label` is a column of the package's data set `name`, or makes the table from its objects."""

    package: str
    name: str
    label: str | Callable[[dict[str, Any]], pd.DataFrame]
    without: tuple[str, ...] = ()


def _beside(features: str, label: str) -> Callable[[dict[str, Any]], pd.DataFrame]:
    return lambda objects: objects[features].assign(label=np.asarray(objects[label]))


def _golub(objects: dict[str, Any]) -> pd.DataFrame:
    genes = pd.DataFrame(np.asarray(objects["golub"]).T).add_prefix("gene ")
    return genes.assign(label=np.where(objects["golub.cl"], "AML", "ALL"))


def _taxa(name: str, label: str) -> Callable[[dict[str, Any]], pd.DataFrame]:
    def table(objects: dict[str, Any]) -> pd.DataFrame:
        study = objects[name]
        taxa = pd.DataFrame(np.asarray(study.otu_table).T).add_prefix("taxon ")
        return taxa.assign(label=np.asarray(study.sam_data[label]))

    return table


# Skewed, wide, mixed and unbalanced, as people's work gives them.
FIELD = {
    "scat": Source("modeldata", "scat", "Species"),
    "ad": Source("modeldata", "ad_data", "Class"),
    "mdrr": Source("caret", "mdrr", _beside("mdrrDescr", "mdrrClass")),
    "cox2": Source("caret", "cox2", _beside("cox2Descr", "cox2Class")),
    "hpc": Source("modeldata", "hpc_data", "class"),
    "churn": Source("modeldata", "mlc_churn", "churn", ("state",)),
    "enterotype": Source("phyloseq", "enterotype", _taxa("enterotype", "Enterotype")),
    "golub": Source("multtest", "golub", _golub),
}
TIDY = {
    "vehicle": Source("mlbench", "Vehicle", "Class"),
    "sonar": Source("mlbench", "Sonar", "Class"),
    "letter": Source("mlbench", "LetterRecognition", "lettr"),
    "dna": Source("mlbench", "DNA", "Class"),
    "glass": Source("mlbench", "Glass", "Type"),
    "spam": Source("kernlab", "spam", "type"),
}
# The recipe is tuned on these, and never on the two sets above.
TUNING = {
    "breast": Source("mlbench", "BreastCancer", "Class", ("Id",)),
    "votes": Source("mlbench", "HouseVotes84", "Class"),
    "ionosphere": Source("mlbench", "Ionosphere", "Class"),
    "pima": Source("mlbench", "PimaIndiansDiabetes2", "diabetes"),
    "satellite": Source("mlbench", "Satellite", "classes"),
    "shuttle": Source("mlbench", "Shuttle", "Class"),
    "soybean": Source("mlbench", "Soybean", "Class"),
    "vowel": Source("mlbench", "Vowel", "Class", ("V1",)),
    "musk": Source("kernlab", "musk", "Class"),
    "promoters": Source("kernlab", "promotergene", "Class"),
    "caravan": Source("kernlab", "ticdata", "CARAVAN"),
    "german": Source("caret", "GermanCredit", "Class"),
    "dhfr": Source("caret", "dhfr", "Y"),
    "oil": Source("caret", "oil", _beside("fattyAcids", "oilType")),
    "attrition": Source("modeldata", "attrition", "Attrition"),
    "cells": Source("modeldata", "cells", "class", ("case",)),
    "credit": Source("modeldata", "credit_data", "Status"),
    "lending": Source("modeldata", "lending_club", "Class", ("addr_state",)),
    "parkinson": Source("modeldata", "pd_speech", "class"),
    "remote": Source("modeldata", "stackoverflow", "Remote"),
    "telecom": Source("modeldata", "wa_churn", "churn"),
    "parabolic": Source("modeldata", "parabolic", "class"),
    "houses": Source("modeldata", "Sacramento", "type", ("city", "zip")),
    "ames": Source("modeldata", "ames", "Bldg_Type", ("MS_SubClass",)),
    "soil": Source("phyloseq", "soilrep", _taxa("soilrep", "warmed")),
}
NUMBERS = {
    "boston": Source("mlbench", "BostonHousing", "medv", ("b",)),
    "ozone": Source("mlbench", "Ozone", "V4", ("V2",)),
    "servo": Source("mlbench", "Servo", "Class"),
    "brain": Source("caret", "BloodBrain", _beside("bbbDescr", "logBBB")),
    "concrete": Source("modeldata", "concrete", "compressive_strength"),
    "cars": Source("modeldata", "car_prices", "Price"),
    "meats": Source("modeldata", "meats", "fat", ("water", "protein")),
    "biomass": Source("modeldata", "biomass", "HHV", ("sample", "dataset")),
}
SOURCES = FIELD | TIDY | TUNING | NUMBERS
_BIOCONDUCTOR = ("phyloseq", "multtest")


def path_of(name: str) -> Path:
    """The table's CSV file. The first use fetches them all."""
    folder = Path(os.environ.get("STA_PUBLIC_TABLES", "build/public-tables"))
    if not (path := folder / f"{name}.csv").exists():
        fetch(folder)
    return path


def fetch(folder: Path) -> None:
    """Write each table that `folder` lacks as NAME.csv. It needs `apt-get`, but not root."""
    missing = {name: s for name, s in SOURCES.items() if not (folder / f"{name}.csv").exists()}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for package in {source.package for source in missing.values()}:
            debian = f"r-{'bioc' if package in _BIOCONDUCTOR else 'cran'}-{package}"
            subprocess.run(["apt-get", "-qq", "download", debian], cwd=scratch, check=True)
        for archive in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", archive, scratch], check=True)
        for name, source in missing.items():
            data = Path(scratch, "usr/lib/R/site-library", source.package, "data")
            _table(source, _objects(data, source.name)).to_csv(folder / f"{name}.csv", index=False)


def _table(source: Source, objects: dict[str, Any]) -> pd.DataFrame:
    if callable(source.label):
        table = source.label(objects)
    else:
        table = objects[source.name].rename(columns={source.label: "label"})
    return table.drop(columns=list(source.without)).dropna(subset="label")


def _objects(data: Path, name: str) -> dict[str, Any]:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # Of R classes that it reads as plain lists.
        if not (data / "Rdata.rdx").exists():
            return rdata.read_rda(next(data.glob(f"{name}.[rR]*")))
        # R's lazy-load database: each object is its length, a letter, and a raw LZMA2 stream.
        first, size = rdata.read_rds(data / "Rdata.rdx")["variables"][name]
        packed = (data / "Rdata.rdb").read_bytes()[first + 5 : first + size]
        stream = lzma.decompress(packed, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
        return {name: rdata.conversion.convert(rdata.parser.parse_data(stream, extension=".rds"))}
