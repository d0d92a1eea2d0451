// Starts the small console at once, and swaps it for GraphiQL if that loads before the user has begun.

/** @typedef {{ url: string, integrity: string }} Asset */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

const query = element("query", HTMLTextAreaElement);
const answer = element("answer", HTMLPreElement);
const picker = element("examples", HTMLSelectElement);
const token = element("token", HTMLInputElement);
const notice = element("status", HTMLSpanElement);
let hasBegun = false;
// A page of the site sends its query along. It is shown, and never run unasked.
const sent = new URLSearchParams(location.hash.slice(1)).get("query");
// From here on the draft is what a reload brings back.
if (sent) history.replaceState(null, "", location.pathname);
const DRAFT = "broodbook-draft";
/** GraphiQL needs a screen that is wider than this. */
const NARROW = "(max-width: 700px)";

/**
 * A browser may refuse a page its storage, and then there is no draft.
 * @param {string} [text] What to keep.
 * @returns {string | null}
 */
function draft(text) {
  try {
    if (text !== undefined) sessionStorage.setItem(DRAFT, text);
    return sessionStorage.getItem(DRAFT);
  } catch {
    return null;
  }
}

const opening = sent ? (draft(sent) ?? sent) : draft();

/** @typedef {{ query: string, operationName?: string }} Operation */
/** @typedef {{ next: (answer: unknown) => void, complete?: () => void }} Observer */

/**
 * @param {Record<string, string>} [given] What GraphiQL's header editor holds.
 * @returns {Headers}
 */
function headersWith(given) {
  const headers = new Headers(given);
  headers.set("content-type", "application/json");
  if (token.value.trim()) headers.set("authorization", `Bearer ${token.value.trim()}`);
  return headers;
}

/**
 * @param {Operation} operation
 * @returns {boolean}
 */
function isSubscription({ query: text, operationName }) {
  const bare = text.replace(/"""[^]*?"""|"(?:\\.|[^"\\])*"|#.*/g, "");
  const names = [...bare.matchAll(/(?:^|\})\s*subscription\b\s*(\w*)/g)].map((match) => match[1]);
  return names.some((name) => !operationName || name === operationName);
}

/**
 * Follows a subscription over graphql-transport-ws.
 * @param {Operation} operation
 * @param {Headers} headers
 * @param {Observer} observer
 * @returns {{ unsubscribe: () => void }}
 */
function follow(operation, headers, observer) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/graphql`, "graphql-transport-ws");
  const say = (/** @type {object} */ message) => socket.send(JSON.stringify(message));
  const unsubscribe = () => {
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
  const end = (/** @type {unknown} */ errors) => {
    unsubscribe();
    if (errors) observer.next({ errors });
    observer.complete?.();
  };
  socket.onopen = () => say({ type: "connection_init", payload: Object.fromEntries(headers) });
  socket.onclose = ({ reason }) => end([{ message: reason || "The connection was lost." }]);
  socket.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "connection_ack") say({ type: "subscribe", id: "1", payload: operation });
    else if (type === "next") observer.next(payload);
    else if (type === "error" || type === "complete") end(payload);
  };
  return { unsubscribe };
}

/**
 * @param {Operation} operation
 * @param {Headers} headers
 * @returns {Promise<unknown>}
 */
async function post(operation, headers) {
  return (await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(operation) })).json();
}

/**
 * For GraphiQL, which takes a promise or an observable.
 * @param {Operation} operation
 * @param {{ headers?: Record<string, string> }} [options]
 * @returns {Promise<unknown> | { subscribe: (observer: Observer) => { unsubscribe: () => void } }}
 */
function send(operation, options) {
  const headers = headersWith(options?.headers);
  if (!isSubscription(operation)) return post(operation, headers);
  return { subscribe: (observer) => follow(operation, headers, observer) };
}

/** @type {{ unsubscribe: () => void } | undefined} */
let following;

/** @returns {Promise<void>} */
async function run() {
  hasBegun = true;
  following?.unsubscribe();
  const operation = { query: query.value };
  const show = (/** @type {unknown} */ value) => void (answer.textContent = JSON.stringify(value, null, 2));
  if (isSubscription(operation)) {
    answer.textContent = "Waiting for a change…";
    following = follow(operation, headersWith(), { next: show });
    return;
  }
  answer.textContent = "Running…";
  try {
    show(await post(operation, headersWith()));
  } catch (error) {
    answer.textContent = `The server did not answer: ${error}`;
  }
}

/**
 * @param {string[]} examples
 * @returns {void}
 */
function startConsole(examples) {
  // An example's first line is a comment with its title.
  picker.append(...examples.map((text) => new Option(text.slice(1, text.indexOf("\n")).trim(), text)));
  if (opening) picker.prepend(new Option(sent ? "From the page" : "Your query", opening, true, true));
  query.value = picker.value;
  picker.addEventListener("change", () => draft((query.value = picker.value)));
  query.addEventListener("input", () => draft(query.value));
  element("run", HTMLButtonElement).addEventListener("click", run);
  for (const field of [query, token]) field.addEventListener("input", () => (hasBegun = true));
  query.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  });
}

/**
 * @param {Asset} asset
 * @returns {Promise<unknown>}
 */
function load({ url, integrity }) {
  const tag = url.endsWith(".css")
    ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: url })
    : Object.assign(document.createElement("script"), { src: url, async: false });
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(tag, { integrity, crossOrigin: "anonymous", onload, onerror }));
  });
}

/**
 * Mends what GraphiQL's markup gets wrong for a screen reader and a keyboard.
 * @param {HTMLElement} root
 * @returns {void}
 */
function mendAccess(root) {
  for (const editor of root.querySelectorAll(".CodeMirror textarea:not([aria-label])")) {
    editor.setAttribute("aria-label", editor.closest("[aria-label]")?.getAttribute("aria-label") ?? "Editor");
  }
  // A tab may hold no buttons, so they become what they are: a list of buttons.
  for (const tab of root.querySelectorAll(
    ".graphiql-tabs[role], .graphiql-tab[role], .graphiql-tab[aria-selected]",
  )) {
    if (tab.hasAttribute("aria-selected"))
      tab.setAttribute("aria-current", String(tab.getAttribute("aria-selected")));
    for (const name of ["role", "aria-selected"]) tab.removeAttribute(name);
  }
  for (const pane of root.querySelectorAll(".CodeMirror-scroll")) pane.setAttribute("tabindex", "0");
}

/**
 * @param {string[]} examples
 * @returns {void}
 */
function startGraphiql(examples) {
  const { React, ReactDOM, GraphiQL } = /** @type {any} */ (window);
  const defaultTabs = (opening ? [opening, ...examples] : examples).map((text) => ({ query: text }));
  const properties = { fetcher: send, defaultTabs, query: opening ?? undefined, onEditQuery: draft };
  const logo = React.createElement(GraphiQL.Logo, null, React.createElement("a", { href: "/" }, "broodbook"));
  const root = element("graphiql", HTMLDivElement);
  ReactDOM.createRoot(root).render(React.createElement(GraphiQL, properties, logo));
  const changes = { subtree: true, childList: true, attributeFilter: ["aria-selected"] };
  new MutationObserver(() => mendAccess(root)).observe(root, changes);
  root.hidden = false;
  element("console", HTMLElement).hidden = true;
}

/** @type {{ assets: Asset[], examples: string[] }} */
const { assets, examples } = await (await fetch("/playground/setup.json")).json();
startConsole(examples);
if (!matchMedia(NARROW).matches) {
  notice.textContent = "Loading the full editor…";
  try {
    await Promise.all(assets.map(load));
    if (hasBegun) notice.textContent = "Reload the page for the full editor.";
    else startGraphiql(examples);
  } catch {
    notice.textContent = "The full editor could not be loaded. This console works without it.";
  }
}
