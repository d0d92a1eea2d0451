// Keeping a stable, in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { openSite } from "./site.js";
import { here } from "./support.js";

const MARKUP = "<img src=x onerror=alert(1)>";

/** @type {(text: string) => { name: string, mimeType: string, buffer: Buffer }} */
const csv = (text) => ({ name: "herd.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

test("a player adds monsters, ticks off a plan and sees the family tree; markup stays text", async (t) => {
  const site = await openSite(t);
  const { page, field, follow, submit, shows, mistake } = site;
  /** @type {typeof site.audit} */
  const audit = async (name, status) => {
    assert.equal(await page.locator("main img, [onerror]").count(), 0);
    return site.audit(name, status);
  };
  await page.goto("/stables");
  await audit("stables-empty");
  await submit({ Name: `Farm ${MARKUP}` }, "Create the stable");
  await shows("Nobody lives here yet");
  await audit("stable-empty");
  const stable = page.url();

  await submit({ Species: "Metaly", Sex: "male", Level: "ten", Name: MARKUP }, "Add");
  assert.match(String(await mistake("Level")), /whole number/);
  assert.equal(await field("Name").inputValue(), MARKUP);
  await audit("stable-mistake", 422);
  await submit({ Level: "12" }, "Add");
  await shows(`Added ${MARKUP} #1`);
  await page.locator("#post-species:focus").waitFor();
  await submit({ Species: "bullbird", Sex: "female", Level: "10" }, "Add");
  assert.equal((await audit("stable")).stable.animals.totalCount, 2);

  await follow("Breed");
  await shows("Blizzardy new");
  await audit("breedable");
  await follow("Plan from this stable");
  await submit({ Target: "RainHawk", "Aim for": "steps" }, "Find the plan");
  await shows(`yours: ${MARKUP}`);
  await audit("plan-from-stable");
  await follow(/^Save to Farm/);
  await follow("Tick off step 1");
  await shows("1 of 2 steps done");
  assert.deepEqual(
    (await audit("saved-plan")).savedPlan.steps.map((/** @type {any} */ step) => step.done),
    [true, false],
  );
  await follow("Tick off step 2");
  await shows("The plan is complete");
  await follow(/^RainHawk #/);
  await audit("monster");
  await Promise.all([page.waitForEvent("load"), page.locator("svg a", { hasText: MARKUP }).click()]);
  assert.equal(await page.title(), `${MARKUP} (Metaly, tag 1) · broodbook`);
  await shows("Grandchild");
  await audit("ancestor");
  await follow("Edit");
  await follow("Bring it back");
  await shows("undo the birth to get it back");
  await audit("edit", 422);
  await page.goto(`${stable}/plans`);
  await shows("2 of 2 steps done");
  await audit("saved-plans");

  await page.goto(stable);
  await submit({ Species: "Slime", Sex: "male" }, "Add");
  await submit({ Species: "Slime", Sex: "female", Level: "10", Plus: "4" }, "Add");
  await follow("Breed");
  await submit({ Base: "6", Mate: "7" }, "Try this pair");
  await shows("= KingSlime");
  await audit("pairing");
  await follow("Record the birth");
  await shows("a parent must be level 10 or more");
  await audit("pairing-refused", 422);
  await submit({ "Base's level now": "10", "Child's name": "Rex" }, "Record the birth");
  await follow(/^Rex/);
  await shows("Plus +5");
  await follow("Edit");
  await submit({ Level: "7" }, "Save");
  await shows("Level 7 of");
  await follow("Edit");
  page.once("dialog", (dialog) => dialog.accept());
  await follow("Remove");
  await shows("1 monster at hand");
});

const reference = process.env.BROODBOOK_REFERENCE_DATA ?? "";

test("a player uploads a save, ticks a gift and picks from the library", { skip: !reference }, async (t) => {
  const { page, field, follow, submit, shows, audit } = await openSite(t);
  await page.goto("/stables");
  await submit({ Name: "Farm" }, "Create the stable");
  const stable = page.url();
  await follow("Import");
  await field("Battery save, CSV or Excel file").setInputFiles(join(reference, "dwm2/save/synthetic-cobi.sav"));
  await follow("Preview");
  await shows("Nothing has changed yet");
  await audit("save-listed");
  await follow("Apply to Farm");
  await shows("The save was imported");
  await audit("save-applied");

  await page.goto(`${stable}/settings`);
  await field("Darck").check();
  await follow("Save");
  assert.ok(await field("Darck").isChecked());
  await audit("sources");

  await follow("Library");
  await shows("of 315");
  await audit("library");
  await follow("Plan");
  await shows("Proven cheapest");
  await audit("plan-from-save");
});

test("a DarkDrium is planned from an empty stable, and ticked off to the end", async (t) => {
  const { page, follow, submit, shows, audit } = await openSite(t);
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto("/stables");
  await submit({ Name: "Farm" }, "Create the stable");
  const stable = page.url();
  await follow("Plan from this stable");
  await submit({ Target: "DarkDrium", Edition: "Tara" }, "Find the plan");
  await follow("Save to Farm");
  const steps = await page.locator(".steps > li[id]").count();
  assert.ok(steps > 20, `${steps} steps`);

  await follow("Tick off step 1");
  await follow("Undo step 1");
  for (let step = 1; step <= steps; step++) {
    await shows(`${step - 1} of ${steps} steps done`);
    assert.equal(await page.locator("main .notice:not([role=status])").count(), 0);
    await follow(`Tick off step ${step}`);
  }
  await shows("The plan is complete: DarkDrium");
  await page.goto(stable);
  await shows("1 monster at hand");
  await follow("Breed");
  assert.equal(await page.getByRole("button", { name: "Undo", exact: true }).count(), 10);
  await audit("births");
  await follow("Undo");
  await shows("The birth is undone");
  await follow("Plans");
  await shows(`${steps - 1} of ${steps} steps done`);
});

test("a monster that a plan needs says so, and its loss shows on the plan and in the list", async (t) => {
  const { page, follow, submit, shows, audit } = await openSite(t);
  await page.goto("/stables");
  await submit({ Name: "Farm" }, "Create the stable");
  await submit({ Species: "Metaly", Sex: "male", Level: "10" }, "Add");
  const stable = page.url().split("?")[0];
  await follow("Plan from this stable");
  await submit({ Target: "RainHawk" }, "Find the plan");
  await follow("Save to Farm");
  await page.goto("/animals/Farm%2F1/edit");
  await shows("The saved plan RainHawk needs this monster");
  await audit("edit-needed");
  let question = "";
  page.once("dialog", (dialog) => {
    question = dialog.message();
    return dialog.accept();
  });
  await follow("Retire");
  assert.match(question, /needed by the saved plan "RainHawk"/);
  await page.goto(`${stable}/plans`);
  await shows("Metaly (tag 1) is gone");
  await audit("saved-plans-broken");
  await follow(/^RainHawk/);
  assert.equal((await audit("saved-plan-broken")).savedPlan.state, "BROKEN");
});

test("a breeder uploads a studbook, reads its report, sorts and pages, and picks a mate", async (t) => {
  const { page, field, follow, submit, shows, mistake, audit } = await openSite(t);
  await page.goto("/stables");
  await submit({ Name: "Warren", Game: "studbook" }, "Create the stable");
  await follow("Import");
  await field("CSV or Excel file").setInputFiles(csv("id,sire,dam\nA,B,\nB,A,\n"));
  await follow("Preview");
  assert.match(String(await mistake("Another file")), /ine 2/);
  await audit("import-mistake", 422);
  await field("Another file").setInputFiles(join(here, "../examples/rabbits.csv"));
  await follow("Preview");
  await follow("Import it");
  await shows("Added 7");
  await audit("import");
  await follow("See the animals");
  await audit("herd");
  await follow("Poppy");
  // Her parents are half siblings.
  await shows("Inbreeding 12.5%");
  await page.locator("#mates tbody tr").first().getByText("Thistle").waitFor();
  assert.equal(await page.locator("svg a", { hasText: "Clover" }).count(), 2);
  assert.equal((await audit("animal")).animal.inbreeding, 0.125);
  await follow("Try");
  await audit("pairing-natural");
  await follow("Record the birth");
  await follow(/^Animal #/);
  await follow("Edit");
  page.once("dialog", (dialog) => dialog.accept());
  await follow("Undo its birth");
  await shows("7 animals at hand");

  await follow("Import");
  await field("CSV or Excel file").setInputFiles(
    csv(`id,sire,dam\n${Array.from({ length: 60 }, (_, n) => `S${n + 10},,\n`).join("")}`),
  );
  await follow("Preview");
  await follow("Import it");
  await follow("See the animals");
  const tags = () => page.getByRole("rowheader").allTextContents();
  await follow("Tag");
  assert.deepEqual([(await tags())[0], (await tags()).length], ["#R1", 50]);
  await follow("Next →");
  assert.deepEqual([(await tags())[0], (await tags()).length], ["#S53", 17]);
  assert.equal((await audit("herd-paged")).stable.animals.nodes[0].tag, "S53");
  await follow("← Previous");
  assert.equal((await tags()).at(-1), "#S52");
  await follow("Tag");
  assert.equal((await tags())[0], "#S69");
  await submit({ "Tag or name has": "ill", "Of the sex": "female" }, "Filter");
  assert.deepEqual(await tags(), ["#R5"]);
  await follow("My stables");
  await audit("stables");
});

test("a stable's settings reach the planner, and a plan file is kept, planned again and deleted", async (t) => {
  const { page, field, follow, submit, shows } = await openSite(t);
  await page.goto("/stables");
  await submit({ Name: "Farm" }, "Create the stable");
  await follow("Settings");
  await field("Oasis").check();
  await submit({ Edition: "Cobi" }, "Save");
  assert.deepEqual([await field("Oasis").isChecked(), await field("Ice").isChecked()], [true, false]);
  await follow("Plan from this stable");
  await submit({ Target: "RainHawk" }, "Find the plan");
  await shows("There is no way to it yet");
  await follow("Open Sky");
  assert.deepEqual(new URL(page.url()).searchParams.getAll("habitats"), ["Oasis", "Sky"]);

  await follow("Check and draw it");
  await submit({ "Plan file": "Slime(M) + Slime(F) = Slime" }, "Check and draw");
  await follow("Save");
  await shows("0 of 1 steps done");
  await follow("Farm · Plans");
  await follow("Settings");
  await field("Oasis").uncheck();
  await follow("Save");
  await follow("Plans");
  await follow(/^Slime/);
  await follow("Plan again from here");
  await shows("Proven cheapest");
  page.once("dialog", (dialog) => dialog.accept());
  await follow("Delete");
  await shows("No saved plans");
});

test("days pass in a paddock, and a mule is born", async (t) => {
  const { page, follow, submit, shows, mistake, audit } = await openSite(t);
  await page.goto("/stables");
  await submit({ Name: "Paddock", Game: "fortress" }, "Create the stable");
  await submit({ Species: "horse", Sex: "female" }, "Add");
  await submit({ Species: "donkey", Sex: "male" }, "Add");
  await follow("Days");
  await submit({ Days: "-1" }, "Let days pass");
  assert.match(String(await mistake("Days")), /must be from 0 to/);
  await audit("days-mistake", 422);
  await submit({ Days: "1008", Seed: "1" }, "Let days pass");
  await shows("gave birth");
  assert.equal((await audit("days")).stable.day, 1008);
  await follow("Animals");
  await page.getByRole("cell", { name: "MULE" }).first().waitFor();
  await follow("#3");
  await shows("Age 1 year,");
  await audit("foal");
});

test("a studbook's days pass in a copy, and the studbook stays as it is", async (t) => {
  const { page, field, follow, submit, shows, audit } = await openSite(t);
  await page.goto("/stables");
  await submit({ Name: "Warren", Game: "studbook" }, "Create the stable");
  await follow("Import");
  await field("CSV or Excel file").setInputFiles(join(here, "../examples/rabbits.csv"));
  await follow("Preview");
  await follow("Import it");
  await follow("Days");
  await shows("a simulation invents births");
  await audit("days-studbook");
  const studbookDays = page.url();
  await submit({ Days: "672", Seed: "1" }, "Let days pass in a copy");
  await shows("This is a simulation, in a copy of Warren");
  assert.equal((await audit("days-copy")).stable.day, 672);
  await page.goto(studbookDays);
  await shows("Day 0");
  await follow("Animals");
  await shows("7 animals at hand");
});

test("on a shared instance, a member signs in, publishes a stable, and signs out", async (t) => {
  const { page, run, follow, submit, shows, mistake, audit } = await openSite(t);
  const token = run("token", "create", "--name", "keeper", "--role", "member");
  await page.goto("/stables");
  await audit("stables-anonymous");
  await follow("Sign in with a token");
  await submit({ Token: "bbk_wrong" }, "Sign in");
  assert.equal(await mistake("Token"), "This token is unknown or revoked.");
  await audit("sign-in", 422);
  await submit({ Token: token }, "Sign in");
  assert.equal(await page.evaluate("document.cookie"), "");
  await submit({ Name: "Open farm" }, "Create the stable");
  await submit({ Species: "Slime", Sex: "male" }, "Add");
  await follow("Settings");
  await follow("Publish");
  assert.equal((await audit("settings")).stable.published, true);
  await follow("Sign out");
  await follow("My stables");
  await follow(/^Open farm/);
  await shows("Published by keeper · read only");
  assert.equal(await page.locator("form[method=post]").count(), 0);
  assert.equal((await audit("published")).stable.animals.totalCount, 1);
  const stable = page.url();

  await follow("Sign in");
  await submit({ Token: token }, "Sign in");
  assert.equal(page.url(), stable);
  await follow("Settings");
  await submit({ "Type its name to confirm": "Open farm" }, "Delete the stable");
  await shows("No stable yet");
});
