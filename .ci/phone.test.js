// A player with the game in one hand and a phone in the other.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openSite } from "./site.js";

const PHONE = { viewport: { width: 375, height: 700 } };

/** @type {(page: import("./support.js").Page, selector: string) => Promise<boolean>} */
const isInSight = async (page, selector) => {
  const box = await page.locator(selector).first().boundingBox();
  return box !== null && box.y >= 0 && box.y < PHONE.viewport.height;
};

test("a long plan opens on its first steps, folds by branch, and never shows a cropped picture", async (t) => {
  const { page, shows, audit } = await openSite(t, [], PHONE);
  await page.goto("/plan?target=DarkDrium&edition=Tara&objective=steps#answer");
  await shows("In Tara");
  const branches = page.locator("details.branch");
  assert.ok((await branches.count()) > 4);
  assert.equal(await page.locator("details.branch[open]").count(), 1);
  assert.ok((await page.locator("#step-1").isVisible()) && (await isInSight(page, "details.branch")));
  await branches.last().locator("summary").click();
  await shows("to get DarkDrium");

  assert.ok(!(await page.locator(".viewport").isVisible()));
  assert.ok(await page.locator(".outline").getByRole("link", { name: /^DarkDrium/ }).isVisible());
  await page.getByText("As a picture").click();
  const viewport = await page.locator(".viewport").elementHandle();
  await page.waitForFunction((it) => it && it.clientWidth > 0 && it.scrollWidth <= it.clientWidth, viewport);
  await audit("plan-long");
});

test("after Back, the form is the one that the answer is for", async (t) => {
  const { page, field, submit, shows } = await openSite(t, [], PHONE);
  await page.goto("/plan");
  await submit({ Target: "RainHawk", Edition: "Cobi" }, "Find the plan");
  await field("Sky").check();
  await submit({ Edition: "Tara" }, "Find the plan");
  await page.goBack();
  await shows("In Cobi");
  assert.deepEqual([await field("Edition").inputValue(), await field("Sky").isChecked()], ["Cobi", false]);

  await page.goto("/plan?target=Slime&fresh=false&link=false");
  await shows("It takes no breeding");
  assert.ok(!(await field("Allow the link cable").isChecked()));
});

test("a checked file shows its problems first, links its cards, and can be gone back to", async (t) => {
  const { page, submit, shows, audit } = await openSite(t, [], PHONE);
  await page.goto("/check");
  const split = "BullBird(F) + Metaly(M) = Blizzardy(M)\nBlizzardy + Vampirus(M) = RainHawk";
  await submit({ "Plan file": split }, "Check and draw");
  await shows("1 warning");
  assert.ok(await isInSight(page, "#answer .notice"));
  await page.goto("/");
  await page.goBack();
  await shows("so the plan falls in two");

  await submit({ "Plan file": `${split}\nSlime +\n#${"long ".repeat(1000)}` }, "Check and draw");
  assert.ok(await isInSight(page, "#answer .notice"));
  assert.ok(await page.locator("svg text", { hasText: "Line 3" }).count());
  assert.ok(await page.locator('svg a[href$="/species/RainHawk"]').count());
  await audit("check-split");
  await page.goto("/");
  await page.goBack();
  await shows("Check a plan file");
});

test("a plan that is not proven keeps its address", async (t) => {
  const { page, follow } = await openSite(t, [], PHONE);
  const box = "Lamball M with Swift, Cattiva F with Runner";
  await page.goto(`/plan?game=palworld&target=Anubis&skills=Swift,Runner&animals=${box}`);
  assert.match(page.url(), /&found=/);
  const steps = () => page.locator(".steps > li").allTextContents();
  const found = await steps();
  await page.reload();
  assert.deepEqual(await steps(), found);
  await follow("Search again");
});

test("a slip leads on: suggestions and openings are links, and a search says when it fails", async (t) => {
  const { page, field, follow, submit, shows } = await openSite(t, [], PHONE);
  await page.goto("/games/dwm2/species/RianHawk");
  await follow("RainHawk");
  await follow("Try a pair");
  await submit({ Base: "Slime", Mate: "Slme" }, "Calculate");
  await follow("Slime");
  await shows("If a parent is +4 or more, they give KingSlime");

  await page.goto("/plan?target=KingLeo&avoid=Trumpeter,Slime");
  await follow("Stop avoiding Trumpeter");
  assert.equal(await field("Species to avoid").inputValue(), "Slime");

  await page.goto("/?q=rianh");
  await shows("RainHawk");
  await page.goto("/?q=bird");
  await shows("Dracky");
  await page.context().setOffline(true);
  await page.getByLabel("Search species").fill("slime");
  await page.getByRole("alert").getByText("The server cannot be reached").waitFor();
});

test("a member who has been signed out is told so", async (t) => {
  const { page, run, submit, shows } = await openSite(t, [], PHONE);
  await page.goto("/sign-in");
  await submit({ Token: run("token", "create", "--name", "keeper") }, "Sign in");
  await submit({ Name: "Farm" }, "Create the stable");
  run("token", "revoke", run("token", "list").split("\n")[1].split("\t")[0]);
  await page.reload();
  await shows("You have been signed out");
  await shows("If it is yours, sign in to see it");
});

test("a creature is offered the sexes of its castes, and the chronicle names the newborn and the dead", async (t) => {
  const { page, field, follow, submit, shows, mistake, audit } = await openSite(t, [], PHONE);
  await page.goto("/stables");
  await submit({ Name: "Pit", Game: "fortress" }, "Create the stable");
  await submit({ Species: "horse" }, "Add");
  assert.match(String(await mistake("Sex")), /male or female/);
  await audit("no-sex", 422);
  await page.reload();
  await field("Species").fill("hydra");
  assert.equal(await field("Sex").inputValue(), "neuter");
  await follow("Add");
  await follow("Days");
  await page.getByText("Temperatures").click();
  await submit({ Enclosure: "coop", Degrees: "10050" }, "Set the temperature");
  await shows("coop 10050");
  await submit({ Days: "150", Seed: "1" }, "Let days pass");
  await page.getByRole("row", { name: /gave birth.*HYDRA #2/ }).waitFor();
  await audit("chronicle");
  await page.goto("/animals/Pit%2F1/edit");
  await follow("Retire");
  await shows("Died");
});

test("the playground fits a phone, keeps a query over a reload, and edits a game", async (t) => {
  const { page } = await openSite(t, [], PHONE);
  await page.goto("/playground");
  await page.getByLabel("Example").selectOption({ index: 9 });
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByLabel("Answer").getByText('"name": "RainHawk"').waitFor();
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), PHONE.viewport.width);
  await page.getByLabel("Query").fill("{ viewer { name } }");
  await page.reload();
  await page.getByLabel("Example").getByText("Your query").waitFor({ state: "attached" });
  assert.equal(await page.getByLabel("Query").inputValue(), "{ viewer { name } }");
});
