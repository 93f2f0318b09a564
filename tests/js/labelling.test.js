import assert from "node:assert/strict";
import { test } from "node:test";

import { classKeys } from "../../assets/labelling/keys.js";

test("a class takes its initial, or else a spare key", () => {
  assert.deepEqual(classKeys(["0", "1", "Setosa", "sepal", "猫"]), ["0", "1", "s", "2", "3"]);
});
