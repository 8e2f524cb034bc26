import eslint from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({ ignores: ["eslint.config.js"] }, eslint.configs.recommended, {
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  // The type checker knows Node's globals.
  rules: { "no-undef": "off" },
});
