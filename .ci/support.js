// A server on a new database, and a browser that can reach nothing else.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("node:test").TestContext} TestContext */
/** @typedef {import("playwright-core").Page} Page */

export const here = fileURLToPath(new URL(".", import.meta.url));
export const binary = join(process.env.CARGO_TARGET_DIR ?? join(here, "../target"), "debug/broodbook");
export const withGraphiql = ["--playground-assets", join(here, "node_modules")];

/**
 * Gives the server's address, and a way to run a command on its database.
 * @param {TestContext} t
 * @param {string[]} options
 * @param {Record<string, string>} variables Of the environment.
 * @returns {Promise<{ address: string, run: (...command: string[]) => string }>}
 */
export async function serve(t, options = [], variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), "broodbook-"));
  const database = ["--database", `sqlite://${folder}/db`];
  const command = [...database, "serve", "--listen", "127.0.0.1:0", ...options];
  const server = spawn(binary, command, { stdio: ["ignore", "pipe", "ignore"], env: { ...process.env, ...variables } });
  t.after(async () => {
    server.kill();
    await once(server, "exit");
    rmSync(folder, { recursive: true });
  });
  const [line] = await once(server.stdout, "data");
  return {
    address: String(line).trim().replace("listening on ", ""),
    run: (...command) =>
      execFileSync(binary, [...database, ...command], { stdio: "pipe" })
        .toString()
        .trim(),
  };
}

/**
 * `errors` collects what the console reports, and each request for another origin.
 * @param {TestContext} t
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} options
 * @returns {Promise<{ page: Page, errors: string[] }>}
 */
export async function browse(t, address, options = {}) {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage({ baseURL: address, ...options });
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.route(
    (url) => url.origin !== address,
    (route) => {
      errors.push(`asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  return { page, errors };
}
