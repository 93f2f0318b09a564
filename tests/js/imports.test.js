import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const ASSETS = fileURLToPath(new URL("../../assets", import.meta.url));

// Only static imports decide the order in which modules run.
function importsOf(name) {
  const found = readFileSync(join(ASSETS, name), "utf8").matchAll(/^(?:import|export)\b(?:[^";]*\bfrom)? "(\.[^"]+)";/gm);
  return [...found].map(([, path]) => join(dirname(name), path));
}

test("no module imports itself by way of others", () => {
  const names = readdirSync(ASSETS, { recursive: true }).filter((name) => name.endsWith(".js"));
  assert.ok(names.flatMap(importsOf).length > names.length);
  const cleared = new Set();
  function visit(name, path) {
    assert.ok(!path.includes(name), [...path, name].join(" → "));
    if (!cleared.has(name)) for (const next of importsOf(name)) visit(next, [...path, name]);
    cleared.add(name);
  }
  for (const name of names) visit(name, []);
});
