"""The browser and Python each find regions and islands. One table of cases holds them together."""

import json
import subprocess

import numpy as np
import pytest

from sta_core.analysis.regions import regions
from sta_explorer.components.export.islands import islands
from sta_explorer.components.export.picture import channels
from sta_explorer.folders import ASSETS

from programs import program

EXTENT = np.array([[-0.5, -0.5], [14.5, 8.5]])
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#8b9099"]
# Rows, blobs, the blobs' width, and the share of rows with another class or none.
CASES = {
    "few rows": (40, 3, 0.6, 0),
    "two large classes": (600, 2, 1.5, 0.5),
    "several islands a class": (900, 9, 0.6, 0),
    "overlapping": (1500, 6, 1.8, 0.1),
    "noisy labels": (700, 7, 0.9, 0.45),
    "more rows than are looked at": (5000, 12, 0.8, 0.05),
}
IN_THE_BROWSER = """
import { readFileSync } from "node:fs";
import { regionsOf } from "./map/names.js";
import { islandPixels } from "./map/paint_ground.js";
const { extent, colours, cases } = JSON.parse(readFileSync(0));
const [missing, ...groups] = [colours.pop(), ...colours].map((colour) => ({ colour }));
console.log(JSON.stringify(cases.map(({ codes, ...places }) => {
  const { pixels } = islandPixels({ scene: { extent }, places, codes, layer: { groups, missing } });
  return { regions: regionsOf(places, codes, extent), pixels: [...pixels] };
})));
"""


def rows_of(name):
    count, blobs, width, noise = CASES[name]
    random = np.random.default_rng(count)
    blob = random.integers(blobs, size=count)
    places = random.uniform(*EXTENT, (blobs, 2))[blob] + random.normal(0, width, (count, 2))
    codes = np.where(random.random(count) < noise, random.integers(-1, 4, count), blob % 4)
    inside = ((places > EXTENT[0]) & (places < EXTENT[1])).all(axis=1)
    return places[inside], codes[inside]


@pytest.fixture(scope="module")
def in_the_browser():
    cases = [
        {"x": places[:, 0].tolist(), "y": places[:, 1].tolist(), "codes": codes.tolist()}
        for places, codes in map(rows_of, CASES)
    ]
    given = json.dumps({"extent": EXTENT.tolist(), "colours": COLOURS, "cases": cases})
    command = [program("node"), "--input-type=module", "-e", IN_THE_BROWSER]
    found = subprocess.check_output(command, input=given, text=True, cwd=ASSETS)
    return dict(zip(CASES, json.loads(found), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_both_name_the_same_regions_at_the_same_rows(name, in_the_browser):
    ours = {(r.rank, r.code, r.size, *r.place) for r in regions(*rows_of(name), EXTENT)}
    fields = "rank", "code", "size", "x", "y"
    assert len(ours) >= 2
    assert ours == {tuple(map(region.get, fields)) for region in in_the_browser[name]["regions"]}


@pytest.mark.parametrize("name", CASES)
def test_both_tint_the_same_ground(name, in_the_browser):
    places, codes = rows_of(name)
    theirs = np.reshape(in_the_browser[name]["pixels"], (220, 220, 4)) / 255
    ours = islands(places, channels(COLOURS)[codes], EXTENT, EXTENT, 220)
    assert np.abs(ours - theirs)[..., 3].sum() < 0.04 * theirs[..., 3].sum()
    assert np.abs(ours - theirs)[theirs[..., 3] > 0.1].mean() < 0.01


def test_the_commonest_class_is_not_named_on_mixed_ground():
    random = np.random.default_rng(0)
    places = random.uniform(*EXTENT, (900, 2))
    assert regions(places, (random.random(900) < 0.65).astype(int), EXTENT) == []
    assert len(regions(places, (places[:, 0] < 10).astype(int), EXTENT)) == 2
    assert len(regions(places, np.zeros(900, int), EXTENT)) == 1
