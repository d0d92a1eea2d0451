// The other built-in games, and a keeper's season, in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { openSite } from "./site.js";
import { here } from "./support.js";

for (const [game, species, request] of [
  ["dwm1", "KingSlime", "target=KingSlime"],
  ["dqm3", "Mimic", "target=Mimic&fresh=on"],
  ["palworld", "Anubis", "target=Anubis&skills=Swift,Artisan&animals=Penking M with Swift,Bushi F with Artisan"],
]) {
  test(`${game} is looked up and planned`, async (t) => {
    const { page, follow, submit, shows, audit } = await openSite(t);
    await page.goto(`/games/${game}/species/${species}`);
    assert.equal((await audit(`${game}-species`)).game.speciesNamed.name, species);
    await page.goto(`/plan?game=${game}&${request}`);
    await shows(`= ${species}`);
    assert.ok((await audit(`${game}-plan`)).plan.plans[0].steps.length > 0);
    await follow("My stables");
    await submit({ Name: "Box", Game: game }, "Create the stable");
    await audit(`${game}-stable`);
  });
}

test("a keeper previews a file, looks at the herd, pairs it, records a litter and takes an import back", async (t) => {
  const { page, field, follow, submit, shows, audit } = await openSite(t);
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto("/stables");
  await submit({ Name: "Warren", Game: "studbook" }, "Create the stable");
  const stable = page.url();
  const preview = async () => {
    await page.goto(`${stable}/import`);
    await field("CSV or Excel file").setInputFiles(join(here, "../examples/rabbits.csv"));
    await follow("Preview");
  };
  await preview();
  await audit("import-preview");
  await follow("Import it");
  await follow("Take it back");
  await page.goto(stable);
  await shows("Nobody lives here yet");
  await preview();
  await follow("Import it");

  await follow("Kinship");
  await field("First").fill("cl");
  await page.locator("datalist option", { hasText: "Clover" }).waitFor({ state: "attached" });
  await submit({ First: "#R4", Second: "Willow" }, "Compare");
  await shows("12.5%");
  await audit("kinship");
  await follow("Herd");
  await shows("Gene diversity");
  await audit("diversity");
  await follow("Pairings");
  await audit("pairings");

  await page.goto(`${stable}/breed?base=R4&mate=R5`);
  await page.getByText("More of the litter").click();
  await submit({ Born: "2030-01-01", "Young 1: sex": "male", "Young 2: sex": "female", "Young 2: name": "Fern" }, "Record the birth");
  await shows("Fern #");
});
