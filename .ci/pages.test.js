// Looking things up and planning, in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { openSite, seriousFindings } from "./site.js";
import { withGraphiql } from "./support.js";

test("a player searches as they type, and reads about a species and a skill", async (t) => {
  const { page, follow, submit, shows, mistake, audit } = await openSite(t);
  await page.goto("/");
  await page.keyboard.type("rainhwk");
  await page.getByRole("heading", { name: "1 species", exact: true }).waitFor();
  assert.match(page.url(), /q=rainhwk$/);
  assert.equal((await audit("search")).game.species.nodes[0].name, "RainHawk");
  await page.keyboard.press("ArrowDown");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  await shows("Nowhere. It has to be bred");
  await page.getByRole("row", { name: /Blizzardy.*Vampirus/ }).waitFor();
  assert.equal((await audit("species")).game.speciesNamed.name, "RainHawk");

  await follow("Try a pair");
  await submit({ Base: "slime", Mate: "Slme" }, "Calculate");
  assert.match(String(await mistake("Mate")), /did you mean Slime/);
  await audit("pair-mistake", 422);
  await submit({ Mate: "Slime", "Higher plus": "4" }, "Calculate");
  await shows("Slime + Slime = KingSlime");
  assert.equal((await audit("pair")).game.offspring[0].species.name, "KingSlime");

  await follow("Species");
  await audit("home");
  await follow("Every skill");
  await audit("skills");
  await follow("Blazemore");
  await shows("Blazemost level 28, after Blazemore");
  assert.equal((await audit("skill")).game.skillNamed.level, 13);

  await page.goto("/games/dwm2/species/Slme");
  await shows("did you mean Slime");
  await audit("missing", 404);
});

test("a creature shows its mates with their odds, its castes and its body", async (t) => {
  const { page, follow, submit, shows, audit } = await openSite(t);
  await page.goto("/?game=fortress");
  await follow("HORSE");
  // The mare's rules have the weights 5, 1 and 1.
  await shows("HORSE female DONKEY 14.29% MULE 100% 1 323–357");
  await page.locator(".tree li li").getByText("head").first().waitFor();
  await audit("creature");
  await follow("MULE");
  await follow("Plan this");
  await shows("until any MULE is born");
  await audit("plan-natural");
  await page.goto("/games/fortress/pair");
  await submit({ Mother: "mermaid", Mate: "merman" }, "Calculate");
  await shows("MERMAID 83.33%");
  await audit("pair-natural");
  await page.goto("/games/fortress/species/ant");
  await shows("Caste WORKER Of the young 95%");
  await audit("castes");
});

test("the planner keeps its state in the address, and its picture pans, zooms and downloads", async (t) => {
  const { page, field, follow, submit, shows, mistake, audit } = await openSite(t);
  await page.goto("/plan");
  await audit("planner");
  await submit({ Target: "RainHawk", Edition: "Cobi", Skills: "Blaze, Hael" }, "Find the plan");
  assert.match(String(await mistake("Skills")), /did you mean Heal/);
  assert.equal(await field("Skills").inputValue(), "Blaze, Hael");
  await audit("planner-mistake", 422);
  await submit({ Skills: "" }, "Find the plan");
  assert.equal(new URL(page.url()).search, "?game=dwm2&target=RainHawk&edition=Cobi");
  await shows("Proven cheapest In Cobi Expected battles");
  assert.equal((await audit("plan-by-effort")).plan.plans[0].optimal, true);
  await submit({ "Aim for": "steps" }, "Find the plan");
  await shows("Proven cheapest In Cobi Cost 5 Expected battles 30 Breeds 2 Catches 3");
  await shows("Breed Blizzardy (base) with Vampirus (mate)");
  assert.equal((await audit("plan")).plan.plans[0].cost, 5);

  const viewport = page.locator(".viewport");
  const width = async () => Number((await viewport.locator("svg").boundingBox())?.width);
  const before = await width();
  for (let times = 0; times < 3; times++) await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok((await width()) > 2 * before);
  const scrolled = () => viewport.evaluate((it) => it.scrollLeft);
  const [left, box] = [await scrolled(), await viewport.boundingBox()];
  assert.ok(box);
  await page.mouse.move(box.x + 200, box.y + 100);
  await page.mouse.down();
  await page.mouse.move(box.x + 100, box.y + 100, { steps: 4 });
  await page.mouse.up();
  assert.ok((await scrolled()) > left);
  await viewport.press("0");
  assert.ok((await width()) <= box.width);

  /** @type {(name: string) => Promise<string>} */
  const download = async (name) => {
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name, exact: true }).click(),
    ]);
    return readFileSync(await file.path(), "utf8");
  };
  assert.match(await download("PDF"), /^%PDF/);
  const planFile = await download("Plan file");
  await follow("Check and draw it");
  await submit({ "Plan file": planFile }, "Check and draw");
  await shows("2 breeds ✓ No errors");
  await submit({ "Plan file": "\nSlime + Slime = RainHawk" }, "Check and draw");
  await shows("Error on line 2.");
  assert.equal(await field("Plan file").inputValue(), "\nSlime + Slime = RainHawk");
  assert.equal((await audit("check")).readPlan.problems[0].line, 2);

  await page.goto("/plan?target=Metaly&nowhere=on&timeLimitMs=30000");
  await shows("There is no way to it yet");
  await audit("plan-unreachable");
  await follow(/^Open [A-Z]/);
  await shows("Proven cheapest");
});

test("without scripts, search and the planner still work", async (t) => {
  const { page, follow, submit, shows } = await openSite(t, [], { javaScriptEnabled: false });
  await page.goto("/");
  await submit({ "Search species": "rainh" }, "Search");
  await follow(/^RainHawk/);
  await follow("Plan this");
  await shows("(mate) to get RainHawk");
});

test("the chosen theme lasts from page to page", async (t) => {
  const { page, follow } = await openSite(t, [], { colorScheme: "light" });
  const scheme = () => page.evaluate("getComputedStyle(document.body).colorScheme");
  await page.goto("/plan");
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await follow("My stables");
  assert.equal(await scheme(), "dark");
});

test("a page's query opens in GraphiQL, also after an earlier visit", async (t) => {
  const { page, errors, follow } = await openSite(t, withGraphiql);
  for (const [skill, answer] of [
    ["Blazemore", '"level": 13'],
    ["Antidote", '"mp": 21'],
  ]) {
    await page.goto(`/games/dwm2/skills/${skill}`);
    await page.getByText("This page as a GraphQL query").click();
    await follow("Open in the playground");
    await page.locator(".graphiql-query-editor").getByText(`"${skill}"`).waitFor();
    await page.locator(".graphiql-execute-button").click();
    await page.locator(".result-window").getByText(answer).first().waitFor();
  }
  assert.deepEqual(errors, []);
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    assert.deepEqual(await seriousFindings(page), []);
  }
});

test("a page's query opens in the console where GraphiQL cannot be loaded", async (t) => {
  const { page, follow } = await openSite(t);
  await page.goto("/games/dwm2/skills/Blazemore");
  await page.getByText("This page as a GraphQL query").click();
  await follow("Open in the playground");
  await page.getByText("The full editor could not be loaded").waitFor();
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByLabel("Answer").getByText('"name": "Blazemost"').waitFor();
  assert.deepEqual(await seriousFindings(page), []);
});
