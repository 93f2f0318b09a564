import assert from "node:assert/strict";
import test from "node:test";

import { withColumnsSet } from "../../assets/data/choices.js";

const GUESSED = { roles: {}, kinds: {}, bands: {}, na_is_missing: {}, transforms: {}, labels: null, group: null };

test("a change of role keeps the labels on the screen", () => {
  const { labels, roles } = withColumnsSet(GUESSED, ["a", "b"], ["b", "c"], "role", "shown");
  assert.deepEqual({ labels, roles }, { labels: ["a"], roles: { b: "shown", c: "shown" } });
});

test("a new label comes last, and loses its former role", () => {
  const { labels, roles } = withColumnsSet({ ...GUESSED, roles: { b: "shown" } }, ["a"], ["b", "a"], "role", "label");
  assert.deepEqual({ labels, roles }, { labels: ["a", "b"], roles: {} });
});

test("a change of type drops only that column's bands", () => {
  const { bands } = withColumnsSet({ ...GUESSED, bands: { a: "3", b: "2" } }, [], ["a"], "type", "category");
  assert.deepEqual(bands, { b: "2" });
});
