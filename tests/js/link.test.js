import assert from "node:assert/strict";
import { test } from "node:test";

import { changed, differences, forAnotherPage, linkOf, packRows, readZoom, unpackRows, zoomText } from "../../assets/state/link.js";

const upTo = (count) => [...Array(count).keys()];

test("a follower takes on the view, and nothing of the presenter's room", () => {
  const own = { data: "iris", kappa: "0", frame: "3", follow: "f", theme: "dark" };
  assert.deepEqual(differences(own, { data: "iris", kappa: "1", present: "kappa" }), { kappa: "1", frame: null });
});

test("a map of other rows ends whatever counted the rows before", () => {
  const view = { data: "iris", kappa: "1", grid: "9x9", row: "3", "name-7": "Big", selection: "w", against: "w" };
  assert.equal(linkOf(changed(view, { only: "5of150-a" })), "?data=iris&kappa=1#only=5of150-a");
  assert.deepEqual(changed({ ...view, only: "5of150-a" }, { only: "5of150-a" }), { ...view, only: "5of150-a" });
});

test("a few rows, or a block of them, take a few letters", () => {
  assert.equal(packRows([0]), "w"); // 1, 1: one left out before row 0, one taken.
  assert.deepEqual(unpackRows(packRows([69_999, 3, 3, 4])), [3, 4, 69_999]);
  assert.ok(packRows(upTo(1_000_000)).length < 10);
});

test("the worst selection takes a letter for four rows, and stays out of the request", () => {
  const rows = upTo(70_000).filter((row) => row % 4 > 1);
  const address = new URL(linkOf({ data: "mnist", selection: packRows(rows) }), "http://localhost");
  assert.equal(address.search, "?data=mnist");
  assert.ok(address.hash.length < 17_520);
  assert.deepEqual(unpackRows(packRows(rows)), rows);
});

test("a damaged selection is no selection", () => {
  for (const text of ["é", "a b", "AAAB", "gAAAAAB______"]) assert.deepEqual(unpackRows(text), []);
});

test("other data keeps only what suits any data", () => {
  const view = { data: "iris", kappa: "1", seeds: "5", grid: "4x4", row: "3", selection: "w", background: "feature:x" };
  assert.deepEqual(changed(view, { data: "wine" }), { data: "wine", kappa: "1", seeds: "5" });
  assert.deepEqual(changed(view, { data: "iris" }), view);
  assert.deepEqual(changed({ selection: "w" }, { data: "wine" }), { data: "wine" });
});

test("zero and false are values, and null or nothing takes a name out", () => {
  const view = changed({ k: "3", row: "1" }, { k: "", row: null, kappa: 0, shuffled: false });
  assert.deepEqual(view, { kappa: "0", shuffled: "false" });
});

test("another page gets all but this page's own names", () => {
  assert.deepEqual(forAnotherPage({ k: "3", lens: "2", study: "sweep", lesson: "a" }), { k: "3", lens: "2" });
});

test("a zoom is a box", () => {
  const zoom = { x: [-0.5, 3.25], y: [7, 1] };
  assert.deepEqual(readZoom(zoomText(zoom)), zoom);
  for (const text of [undefined, "3_1_7_1", "0_Infinity_7_1", "a"]) assert.equal(readZoom(text), null);
});
