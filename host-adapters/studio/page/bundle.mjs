// node bundle.mjs FOLDER: writes the files that host-adapters/studio/assets.cpp serves.
import { build } from "esbuild";
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";

const folder = argv[2];

const { metafile } = await build({
  entryPoints: ["src/main.tsx"],
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  logLevel: "warning",
});

function credit(home) {
  const { name, version, license, repository } = JSON.parse(
    readFileSync(join(home, "package.json"), "utf8"),
  );
  const file = readdirSync(home).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} is bundled, but has no licence file to credit`);
  const source = repository?.url ?? repository ?? "";
  return `${name} ${version} (${license})\nSource: ${source}\n\n${readFileSync(join(home, file))}`;
}

const homes = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const credits = [...new Set(homes)].sort().map(credit);
writeFileSync(
  join(folder, "licenses.txt"),
  ["Heddle's studio includes these packages.\n", ...credits].join(`\n${"=".repeat(80)}\n`),
);

copyFileSync("node_modules/elkjs/lib/elk-worker.min.js", join(folder, "elk-worker.min.js"));
copyFileSync("src/icon.svg", join(folder, "icon.svg"));
// Last, and not as a copy that may keep its date: the build takes it for the whole page.
writeFileSync(join(folder, "index.html"), readFileSync("src/index.html"));
