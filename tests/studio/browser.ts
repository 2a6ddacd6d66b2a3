// Starts `heddle studio` on a patch of its own, and opens the page in headless Chromium.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import type * as playwright from "playwright-core";

export const root = process.argv[2] ?? ".";
const build = process.env.HEDDLE_BUILD_DIR ?? join(root, "build");
const skipped = 77;
/** It only turns a hang into a failure. */
const patience = 120_000;

function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

async function launch(): Promise<playwright.Browser> {
  const executablePath = process.env.HEDDLE_TEST_CHROMIUM ?? findChromium();
  if (executablePath === undefined || parseInt(process.versions.node) < 20) {
    console.log("Skipped: this needs Node.js 20, and chromium on PATH or in HEDDLE_TEST_CHROMIUM.");
    process.exit(skipped);
  }
  const packages = createRequire(join(root, "host-adapters/studio/page/package.json"));
  const { chromium } = packages("playwright-core") as typeof playwright;
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export async function eventually(what: string, holds: () => boolean | Promise<boolean>) {
  const deadline = Date.now() + patience;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `never true: ${what}`);
    await setTimeout(50);
  }
}

/** Also checks that the page raises no error, and asks no other address for anything. */
export async function withStudio(
  patch: string,
  use: (page: playwright.Page, file: string) => Promise<void>,
): Promise<void> {
  const browser = await launch();
  const folder = mkdtempSync(join(tmpdir(), "heddle-studio-"));
  const file = join(folder, "patch.json");
  writeFileSync(file, patch);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const studio = spawn(join(build, "bin/heddle"), ["studio", file, "--device=cpu", "--fps=6"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(studio, "exit");
  try {
    const printed = once(createInterface(studio.stdout), "line");
    const address = String((await Promise.race([printed, exited]))[0]);
    const faults: string[] = [];
    page.setDefaultTimeout(patience);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      if (!request.url().startsWith(address)) faults.push(request.url());
    });
    await page.goto(address);
    await use(page, file);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
    studio.kill("SIGINT");
    await exited;
    rmSync(folder, { recursive: true });
  }
}
