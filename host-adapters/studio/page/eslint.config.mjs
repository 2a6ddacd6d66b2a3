import js from "@eslint/js";
import { URL, fileURLToPath } from "node:url";
import typescript from "typescript-eslint";

const asMarkup = "Names and messages are shown as text, never as markup.";

export default [
  js.configs.recommended,
  ...[...typescript.configs.strictTypeChecked, ...typescript.configs.stylisticTypeChecked].map(
    (config) => ({ ...config, files: ["**/*.ts", "**/*.tsx"] }),
  ),
  {
    files: ["**/*.ts", "**/*.tsx"],
    languageOptions: {
      parserOptions: { project: fileURLToPath(new URL("tsconfig.json", import.meta.url)) },
    },
    rules: {
      eqeqeq: "error",
      "no-restricted-syntax": [
        "error",
        { selector: "JSXIdentifier[name='dangerouslySetInnerHTML']", message: asMarkup },
        { selector: "Identifier[name=/^(inner|outer|insertAdjacent)HTML$/]", message: asMarkup },
      ],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
];
