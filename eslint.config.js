import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/.venv", "build", "sta_explorer"] },
  js.configs.recommended,
  { rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^_" }], "prefer-const": "error" } },
  { files: ["assets/**"], languageOptions: { globals: { ...globals.browser, React: "readonly" } } },
  { files: ["tests/js/**"], languageOptions: { globals: globals.node } },
];
