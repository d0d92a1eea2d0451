// Checks the server with outside clients: graphql-http's audits, a real browser and real Graphviz.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { auditServer } from "graphql-http";
import { chromium } from "playwright-core";

const here = fileURLToPath(new URL(".", import.meta.url));
const binary = join(process.env.CARGO_TARGET_DIR ?? join(here, "../target"), "debug/broodbook");

/**
 * Starts a server on a new database, and gives its address.
 * @param {import("node:test").TestContext} t
 * @param {string[]} options
 * @returns {Promise<string>}
 */
async function serve(t, options = []) {
  const folder = mkdtempSync(join(tmpdir(), "broodbook-"));
  const command = ["--database", `sqlite://${folder}/db`, "serve", "--listen", "127.0.0.1:0", ...options];
  const server = spawn(binary, command, { stdio: ["ignore", "pipe", "ignore"] });
  t.after(async () => {
    server.kill();
    await once(server, "exit");
    rmSync(folder, { recursive: true });
  });
  const [line] = await once(server.stdout, "data");
  return String(line).trim().replace("listening on ", "");
}

/**
 * Opens the playground in a browser that can reach nothing but the server.
 * @param {import("node:test").TestContext} t
 * @param {string} address
 * @returns {Promise<{ page: import("playwright-core").Page, errors: string[] }>}
 */
async function openPlayground(t, address) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage();
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.route((url) => url.origin !== address, (route) => route.abort());
  await page.goto(address);
  return { page, errors };
}

test("/graphql passes every GraphQL-over-HTTP audit", async (t) => {
  const results = await auditServer({ url: `${await serve(t)}/graphql` });
  assert.deepEqual(results.filter(({ status }) => status !== "ok").map(({ name }) => name), []);
  assert.equal(results.length, 61);
});

test("GraphiQL opens with the examples and runs one", async (t) => {
  const { page, errors } = await openPlayground(t, await serve(t, ["--playground-assets", join(here, "node_modules")]));
  await page.locator(".graphiql-execute-button").click();
  await page.locator(".result-window").getByText("Breed Blizzardy (base) with Vampirus").waitFor();
  assert.equal(await page.getByRole("tab").count(), 9);
  assert.deepEqual(errors, []);
});

test("without GraphiQL, the console tells the whole story", async (t) => {
  const { page } = await openPlayground(t, await serve(t));
  await page.getByText("The full editor could not be loaded").waitFor();
  for (const [index, words] of ["Catch a male Metaly", '"tag": "vamp"', '"tag": "hawk"', '"totalCount": 4'].entries()) {
    await page.getByLabel("Example").selectOption({ index });
    await page.getByRole("button", { name: "Run" }).click();
    await page.getByLabel("Answer").getByText(words).waitFor();
  }
});

test("Graphviz accepts the DOT, and shows an awkward name as it is", () => {
  const input = 'Slime + Dracky = WingSlime\nSlime: <b>"] &lt; \\N スラ\\';
  const dot = execFileSync(binary, ["draw", "-", "-t", "dot"], { input });
  const graph = JSON.parse(execFileSync("dot", ["-Tjson"], { input: dot }).toString());
  /** @type {{ text?: string }[]} */
  const drawn = graph.objects.flatMap((/** @type {any} */ node) => node._ldraw_);
  assert.ok(drawn.some(({ text }) => text === '<b>"] &lt; \\N スラ\\'), JSON.stringify(drawn));
});
