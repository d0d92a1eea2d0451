// A community on one server: people in Chromium, programs with graphql-ws, and a Discord that only listens.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { createClient } from "graphql-ws";
import WebSocket from "ws";
import { openSite, visit } from "./site.js";
import { browse, here, serve, withGraphiql } from "./support.js";

const SLIME = `{ game { speciesNamed(name: "Slime") { maxLevel } } }`;

/** @type {(address: string, query: string, token?: string) => Promise<any>} */
const ask = async (address, query, token) => {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`${address}/graphql`, { method: "POST", headers, body: JSON.stringify({ query }) });
  return (await response.json()).data;
};

/** @type {(hasHappened: () => unknown) => Promise<void>} */
const eventually = async (hasHappened) => {
  for (let tries = 0; !(await hasHappened()); tries++) {
    assert.ok(tries < 1200, "it never happened");
    await setTimeout(50);
  }
};

/** @type {(address: string, note: string, token?: string) => Promise<unknown>} */
const edit = async (address, note, token) => {
  const { revision } = (await ask(address, "{ game { revision } }")).game;
  const input = `game: "dwm2", baseRevision: ${revision}, species: "Slime", about: "${revision}", note: "${note}"`;
  return ask(address, `mutation { speciesUpdate(input: { ${input} }) { change { revision } } }`, token);
};

/**
 * @param {import("./support.js").TestContext} t
 * @returns {Promise<{ variables: Record<string, string>, titles: string[] }>}
 */
async function discord(t) {
  /** @type {string[]} */
  const titles = [];
  const mock = createServer(async (request, response) => {
    assert.equal(request.url, "/channels/5/messages");
    titles.push(/** @type {any} */ (await json(request)).embeds[0].title);
    response.end("{}");
  }).listen(0, "127.0.0.1");
  await once(mock, "listening");
  t.after(() => mock.close());
  const { port } = /** @type {import("node:net").AddressInfo} */ (mock.address());
  const variables = {
    BROODBOOK_DISCORD_API_URL: `http://127.0.0.1:${port}`,
    BROODBOOK_DISCORD_TOKEN: "mock",
    BROODBOOK_DISCORD_PUBLIC_KEY: "0".repeat(64),
    BROODBOOK_DISCORD_ANNOUNCE_CHANNEL: "5",
  };
  return { variables, titles };
}

test("from an invitation to a fix that is reviewed, announced and followed", async (t) => {
  const { variables, titles } = await discord(t);
  const server = await serve(t, [], variables);
  const follower = await serve(t, ["--follow", server.address, "--follow-game", "dwm2", "--follow-interval", "1"]);
  const [curator, member] = [await visit(t, server), await visit(t, server)];
  curator.page.on("dialog", (dialog) => dialog.accept());

  await curator.page.goto("/sign-in?next=/account");
  await curator.submit({ Token: server.run("token", "create", "--name", "cleo", "--role", "curator") }, "Sign in");
  await curator.follow("Invitations");
  await curator.follow("Make a link");
  const link = await curator.page.locator(".secret").innerText();
  await curator.audit("invitations");

  await member.page.goto(link);
  await member.shows("cleo has invited you");
  await member.submit({ "Your name": "Cleo" }, "Join");
  assert.match(String(await member.mistake("Your name")), /is taken/);
  await member.audit("join", 422);
  await member.submit({ "Your name": "mia" }, "Join");
  assert.equal((await member.audit("welcome")).viewer.name, "mia");

  await member.page.goto("/games/dwm2/species/KingSlime");
  await member.follow("Edit");
  await member.audit("edit-species");
  await member.follow("Add a rule");
  await member.submit({ Base: "Slime", Mate: "family:bird", Why: "Seen in Tara" }, "Preview");
  await member.shows("Slime + Dracky WingSlime KingSlime");
  await member.audit("edit-preview");
  await member.follow("Propose it");
  await member.shows("Your proposal is made");
  await member.follow("Edit");
  await member.audit("edit-chooser");
  await member.submit({ Species: "slime" }, "Edit the species");
  await member.submit({ "Level cap": "45", Why: "Mine reached 45" }, "Preview");
  await member.shows("No pair changes its child");
  await member.follow("Propose it");

  await curator.page.goto("/games/dwm2/proposals");
  assert.equal((await curator.audit("proposals")).proposals.nodes.length, 2);
  await curator.follow(/^Seen in Tara/);
  await curator.shows("pairs change their child");
  await curator.audit("proposal");
  await curator.submit({ Reply: "That was a hack" }, "Reject");
  await curator.follow("Proposals");
  await curator.follow(/^Mine reached 45/);
  await curator.shows("Max level: 40 → 45");
  await curator.follow("Accept");

  await eventually(() => titles.length === 3);
  assert.deepEqual(titles.map((title) => title.split(" ", 2).join(" ")), ["mia proposes", "mia proposes", "mia changed"]);
  await eventually(async () => (await ask(follower.address, SLIME)).game.speciesNamed.maxLevel === 45);

  await curator.follow("History");
  await curator.audit("history");
  await curator.follow("Revert");
  await eventually(async () => (await ask(follower.address, SLIME)).game.speciesNamed.maxLevel === 40);
  await curator.follow("Audit");
  await curator.audit("audit");
});

test("an operator becomes the admin, and members come, go and are let in again", async (t) => {
  const admin = await openSite(t, ["--open-sign-up"]);
  const member = await visit(t, admin);
  for (const { page } of [admin, member]) page.on("dialog", (dialog) => dialog.accept());
  await admin.page.goto("/");
  await admin.follow("Account");
  await admin.submit({ "What it is for": "Desk" }, "Make a token");
  await admin.shows("Desk this browser");

  await member.page.goto("/sign-in");
  await member.follow("Make an account");
  await member.submit({ "Your name": "mia" }, "Join");
  await member.follow("mia");
  await member.audit("account");
  const [download] = await Promise.all([member.page.waitForEvent("download"), member.page.getByText("Download my data").click()]);
  assert.equal(download.suggestedFilename(), "broodbook.zip");
  await member.follow("Revoke");

  await admin.follow("Members");
  await admin.audit("members");
  await admin.follow("mia");
  await admin.submit({ Role: "curator" }, "Save the role");
  await admin.follow("Make a link to sign in again");
  await admin.audit("member");
  await member.page.goto(await admin.page.locator(".secret").innerText());
  await member.follow("Sign in as mia");
  await member.follow("mia");
  await member.shows("You are mia, a curator");
  await member.submit({ "Type your name to confirm": "mia" }, "Delete my account");
  await member.shows("Your account is deleted");
});

test("graphql-ws follows a game until its token is revoked", async (t) => {
  const { address, run } = await serve(t);
  const [own, curator] = ["member", "curator"].map((role) => run("token", "create", "--name", role, "--role", role));
  const connectionParams = { authorization: `Bearer ${own}` };
  const url = `${address.replace("http", "ws")}/graphql`;
  const client = createClient({ url, webSocketImpl: WebSocket, connectionParams, retryAttempts: 0, lazy: false, onNonLazyError: () => {} });
  const changes = client.iterate({ query: `subscription { gameChanged(game: "dwm2") { author note } }` });
  const first = changes.next();
  const viewer = await client.iterate({ query: "{ viewer { name } }" }).next();
  assert.deepEqual(viewer.value.data, { viewer: { name: "member" } });
  await edit(address, "first", curator);
  assert.deepEqual((await first).value.data, { gameChanged: { author: "curator", note: "first" } });
  run("token", "revoke", run("token", "list").split("\n")[1].split("\t")[0]);
  await assert.rejects(changes.next(), { code: 4403 });
});

test("a subscription runs in the console and in GraphiQL", async (t) => {
  for (const [options, button, answer] of /** @type {const} */ ([
    [[], "#run", "#answer"],
    [withGraphiql, ".graphiql-execute-button", ".result-window"],
  ])) {
    const { address } = await serve(t, [...options]);
    const { page } = await browse(t, address);
    await page.goto(`/playground#${new URLSearchParams({ query: `subscription { gameChanged(game: "dwm2") { note } }` })}`);
    if (options.length === 0) await page.getByText("The full editor could not be loaded").waitFor();
    await page.locator(button).click();
    await eventually(async () => {
      await edit(address, "heard");
      return (await page.locator(answer).innerText()).includes("heard");
    });
  }
});

test("the example bot keeps a stable for its user, and hears of a change", async (t) => {
  const { address, run } = await serve(t);
  const token = run("token", "create", "--name", "bot", "--role", "curator", "--delegating");
  const command = ["--experimental-websocket", join(here, "../examples/bot.mjs"), "RainHawk", "7"];
  const bot = spawn(process.execPath, command, { env: { BROODBOOK_URL: address, BROODBOOK_TOKEN: token } });
  t.after(() => bot.kill());
  let said = "";
  createInterface(bot.stdout).on("line", (line) => (said += `${line}\n`));
  await eventually(async () => said.includes("Following") && (await edit(address, "heard", token)) && said.includes("heard"));
  assert.match(said, /to get RainHawk[^]*bot made revision \d+ of dwm2: heard/);
  assert.deepEqual(await ask(address, "{ stables { totalCount } }", token), { stables: { totalCount: 0 } });
});
