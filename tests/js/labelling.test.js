import assert from "node:assert/strict";
import { test } from "node:test";

import { classKeys } from "../../assets/labelling/keys.js";

test("a class takes a letter of its name, or else a spare one", () => {
  assert.deepEqual(classKeys(["Setosa", "sepal", "sea pink", "猫"]), ["s", "e", "p", "a"]);
});

test("a digit gives only the class with that number", () => {
  assert.deepEqual(classKeys(["cultivar 1", "cultivar 2", "type-03"]), ["1", "2", "3"]);
  assert.deepEqual(classKeys(["-1", "0", "1", "10", "2"]), ["a", "0", "1", "b", "2"]);
});
