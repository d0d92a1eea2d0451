// The site as a user meets it, and the checks that every page must pass.

import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import { browse, serve } from "./support.js";

const SCREENS = /** @type {const} */ ([
  ["narrow", 375, "dark"],
  ["wide", 1280, "light"],
]);

/**
 * @param {import("./support.js").Page} page
 * @returns {Promise<string[]>}
 */
export async function seriousFindings(page) {
  await page.evaluate(axe.source);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${id}: ${nodes.slice(0, 3).map(({ html }) => html.slice(0, 200))}`);
}

/**
 * @param {import("./support.js").TestContext} t
 * @param {string[]} options Of the server.
 * @param {import("playwright-core").BrowserContextOptions} browser
 */
export async function openSite(t, options = [], browser = {}) {
  return visit(t, await serve(t, options), browser);
}

/**
 * Another browser on a server.
 * @param {import("./support.js").TestContext} t
 * @param {Awaited<ReturnType<typeof serve>>} server
 * @param {import("playwright-core").BrowserContextOptions} browser
 */
export async function visit(t, { address, run }, browser = {}) {
  const { page, errors } = await browse(t, address, browser);
  const main = page.locator("main");

  /** @type {(label: string) => import("playwright-core").Locator} */
  const field = (label) =>
    main.getByLabel(label, { exact: true }).and(page.locator("input, select, textarea"));

  /**
   * Clicks a link or a button, and waits for the page that it leads to.
   * @param {string | RegExp} name
   * @returns {Promise<void>}
   */
  async function follow(name) {
    const [link, button] = [
      page.getByRole("link", { name, exact: true }),
      page.getByRole("button", { name, exact: true }),
    ];
    await Promise.all([page.waitForEvent("load"), link.or(button).first().click()]);
  }

  /**
   * @param {Record<string, string>} values By label.
   * @param {string} button
   * @returns {Promise<void>}
   */
  async function submit(values, button) {
    for (const [label, value] of Object.entries(values)) {
      const isSelect = await field(label).evaluate((control) => control.tagName === "SELECT");
      await (isSelect ? field(label).selectOption(value) : field(label).fill(value));
    }
    await follow(button);
  }

  /**
   * @param {string} words
   * @returns {Promise<void>}
   */
  async function shows(words) {
    const text = (await main.innerText()).replace(/\s+/g, " ");
    assert.ok(text.includes(words), `"${words}" is not in: ${text.slice(0, 1500)}`);
  }

  /**
   * What a screen reader says of a field that was refused.
   * @param {string} label
   * @returns {Promise<string | null>}
   */
  async function mistake(label) {
    assert.equal(await field(label).getAttribute("aria-invalid"), "true");
    return page.locator(`#${await field(label).getAttribute("aria-describedby")} .mistake`).textContent();
  }

  /**
   * Checks the page as it is now, on a phone in the dark and on a desk in the light, and runs its query.
   * With `SCREENSHOTS` set to a folder, it leaves pictures there.
   * @param {string} name
   * @param {number} status
   * @returns {Promise<any>} The query's data.
   */
  async function audit(name, status = 200) {
    for (const [screen, width, colorScheme] of SCREENS) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${name}-${screen}.png`), fullPage: true });
      assert.deepEqual(await seriousFindings(page), [], `${name}, ${screen}`);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width, `${name} overflows`);
    }
    // Chromium logs the status of a refused page itself.
    const logged = errors
      .splice(0)
      .map((error) => error.match(/responded with a status of (\d+)/)?.[1] ?? error);
    assert.deepEqual(logged, status === 200 ? [] : [String(status)], name);
    if (status === 403 || status === 404) return undefined;
    const query = await page.locator("#query code").textContent();
    const answer = await (await page.request.post("/graphql", { data: { query } })).json();
    assert.equal(answer.errors, undefined, `${name}: ${query}`);
    return answer.data;
  }

  return { address, run, page, errors, field, follow, submit, shows, mistake, audit };
}
