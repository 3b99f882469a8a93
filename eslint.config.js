import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "target/"] },
  js.configs.recommended,
  { ignores: ["web/"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["web/**"], languageOptions: { globals: { ...globals.browser, ...globals.worker } } },
];
