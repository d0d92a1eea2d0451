// Comforts for forms, all of which work without them.

const TYPING_PAUSE_MS = 150;

/**
 * The address that a form leads to, without its blank fields.
 * @param {HTMLFormElement} form
 * @returns {URL}
 */
function addressOf(form) {
  const address = new URL(form.getAttribute("action") ?? "", location.href);
  for (const [name, value] of new FormData(form)) {
    if (value !== "") address.searchParams.append(name, String(value));
  }
  return address;
}

/**
 * Shows a search's results as it is typed. The server searches, so both ways find the same.
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function searchAsTyped(form) {
  let typed = 0;
  form.addEventListener("input", async () => {
    const turn = ++typed;
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
    if (turn !== typed) return;
    const address = addressOf(form);
    const html = await fetch(address)
      .then((answer) => (answer.ok ? answer.text() : ""))
      .catch(() => "");
    if (turn !== typed || !html) return;
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const id of ["results", "query"]) {
      document.getElementById(id)?.replaceChildren(...(page.getElementById(id)?.childNodes ?? []));
    }
    const counts = [...document.querySelectorAll("#results :is([data-count], .empty strong)")];
    document.getElementById("found")?.replaceChildren(counts.map((it) => it.textContent).join(", "));
    history.replaceState(null, "", address);
  });
  form.addEventListener("keydown", (event) => {
    const first = document.querySelector("#results a");
    if (event.key !== "ArrowDown" || !(first instanceof HTMLElement)) return;
    event.preventDefault();
    first.focus();
  });
}

/**
 * Keeps suggesting names after each comma.
 * @param {HTMLInputElement} input
 * @returns {void}
 */
function suggestSeveral(input) {
  const names = [...(input.list?.options ?? [])].map((option) => option.value);
  const list = Object.assign(document.createElement("datalist"), { id: `${input.id}-suggestions` });
  input.after(list);
  input.setAttribute("list", list.id);
  /** @type {string | undefined} */
  let settled;
  const refresh = () => {
    const before = input.value.match(/^.*,\s*/)?.[0] ?? "";
    if (before !== settled) list.replaceChildren(...names.map((name) => new Option("", before + name)));
    settled = before;
  };
  for (const type of ["focus", "input"]) input.addEventListener(type, refresh);
}

/**
 * Suggests a stable's animals by tag or name. The server searches, because a herd can be too large to send.
 * @param {HTMLInputElement} input
 * @param {string} source
 * @returns {void}
 */
function suggestAnimals(input, source) {
  const list = Object.assign(document.createElement("datalist"), { id: `${input.id}-animals` });
  input.after(list);
  input.setAttribute("list", list.id);
  let typed = 0;
  const refresh = async () => {
    const turn = ++typed;
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
    if (turn !== typed) return;
    const before = "several" in input.dataset ? (input.value.match(/^.*,\s*/)?.[0] ?? "") : "";
    const wanted = input.value.slice(before.length);
    /** @type {{ tag: string, label: string }[]} */
    const animals = await fetch(`${source}?${new URLSearchParams({ q: wanted })}`)
      .then((answer) => (answer.ok ? answer.json() : []))
      .catch(() => []);
    // A browser shows only the options that hold what was typed, so the label repeats any `#`.
    const option = (/** @type {{ tag: string, label: string }} */ { tag, label }) =>
      new Option(`${before}${wanted.startsWith("#") ? `#${tag} ` : ""}${label}`, before + tag);
    if (turn === typed) list.replaceChildren(...animals.map(option));
  };
  for (const type of ["focus", "input"]) input.addEventListener(type, refresh);
}

for (const form of document.forms) {
  if ("live" in form.dataset) searchAsTyped(form);
  form.addEventListener("submit", (event) => {
    const question = event.submitter?.dataset.confirm;
    if (question && !confirm(question)) return event.preventDefault();
    form.setAttribute("aria-busy", "true");
    // Going to the same address would only scroll, though the stable may have changed.
    if (form.method === "get" && addressOf(form).href === location.href) {
      event.preventDefault();
      location.reload();
    }
  });
  addEventListener("pageshow", () => form.removeAttribute("aria-busy"));
  if ("tidy" in form.dataset) {
    form.addEventListener("formdata", ({ formData }) => {
      for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
    });
  }
}

for (const input of document.querySelectorAll("input")) {
  if ("several" in input.dataset && input.list) suggestSeveral(input);
  if (input.dataset.source) suggestAnimals(input, input.dataset.source);
}

// A browser ignores `autofocus` if the address has a fragment.
const mistaken = document.querySelector("[aria-invalid]");
if (mistaken instanceof HTMLElement) mistaken.focus();
