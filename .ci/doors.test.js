// Checks the server with outside clients: graphql-http's audits, a real browser and real Graphviz.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { auditServer } from "graphql-http";
import { binary, browse, serve, withGraphiql } from "./support.js";

test("/graphql passes every GraphQL-over-HTTP audit", async (t) => {
  const results = await auditServer({ url: `${(await serve(t)).address}/graphql` });
  assert.deepEqual(results.filter(({ status }) => status !== "ok").map(({ name }) => name), []);
  assert.equal(results.length, 61);
});

test("GraphiQL opens with the examples and runs one", async (t) => {
  const { page, errors } = await browse(t, (await serve(t, withGraphiql)).address);
  await page.goto("/playground");
  await page.locator(".graphiql-execute-button").click();
  await page.locator(".result-window").getByText("Breed Blizzardy (base) with Vampirus").waitFor();
  assert.equal(await page.locator(".graphiql-tab").count(), 11);
  assert.deepEqual(errors, []);
});

test("without GraphiQL, the console tells the whole story", async (t) => {
  const { page } = await browse(t, (await serve(t)).address);
  await page.goto("/playground");
  await page.getByText("The full editor could not be loaded").waitFor();
  for (const [index, words] of ["Catch a male StubBird", '"tag": "vamp"', '"tag": "hawk"', '"totalCount": 4'].entries()) {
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
