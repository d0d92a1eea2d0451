// Comforts for forms, all of which work without them.

const TYPING_PAUSE_MS = 150;
/** Proxies refuse a longer one. */
const MAX_ADDRESS_LENGTH = 8000;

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
  const trouble = Object.assign(document.createElement("p"), { className: "notice bad", hidden: true });
  trouble.setAttribute("role", "alert");
  form.after(trouble);
  let typed = 0;
  form.addEventListener("input", async () => {
    const turn = ++typed;
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
    if (turn !== typed) return;
    const address = addressOf(form);
    const answer = await fetch(address).catch(() => undefined);
    const html = answer?.ok ? await answer.text().catch(() => "") : "";
    if (turn !== typed) return;
    const cause = answer ? "The server cannot search just now" : "The server cannot be reached";
    trouble.textContent = html ? "" : `${cause}, so these results are out of date.`;
    trouble.hidden = Boolean(html);
    if (!html) return;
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

/**
 * Offers only the sexes that the castes of the typed species have.
 * @param {HTMLInputElement} species
 * @param {HTMLSelectElement} sex
 * @returns {void}
 */
function narrowSexes(species, sex) {
  const narrow = () => {
    const typed = species.value.trim().toLowerCase();
    const isTyped = (/** @type {HTMLOptionElement} */ { value, label }) =>
      [value, label].some((name) => name.toLowerCase() === typed);
    const sexes = [...(species.list?.options ?? [])].find(isTyped)?.dataset.sexes?.split(" ");
    for (const option of sex.options) {
      option.disabled = !["", "unknown"].includes(option.value) && sexes?.includes(option.value) === false;
      option.hidden = option.disabled;
    }
    if (sexes?.length === 1 && sex.value !== "unknown") sex.value = sexes[0];
    else if (sex.selectedOptions[0]?.disabled) sex.value = "";
  };
  species.addEventListener("input", narrow);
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
  addEventListener("pageshow", ({ persisted }) => {
    form.removeAttribute("aria-busy");
    // After Back, a question must again be the one that the answer beside it is for.
    if (persisted && form.method === "get" && !("live" in form.dataset)) form.reset();
  });
  const [species, sex] = [form.elements.namedItem("species"), form.elements.namedItem("sex")];
  if (form.method === "post" && species instanceof HTMLInputElement && sex instanceof HTMLSelectElement) {
    narrowSexes(species, sex);
  }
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

// What is saved must be what was previewed, so a later edit needs a new preview. The note changes nothing in it.
const saving = document.querySelector("[data-follows-preview]");
if (saving instanceof HTMLButtonElement) {
  saving.form?.addEventListener("input", ({ target }) => {
    if (target instanceof HTMLTextAreaElement && target.name === "note") return;
    Object.assign(saving, { value: "try", textContent: "Preview again" });
  });
}

for (const button of document.querySelectorAll("button")) {
  const field = document.getElementById(button.dataset.fills ?? "");
  if (!(field instanceof HTMLInputElement)) continue;
  button.addEventListener("click", () => {
    field.value = button.value;
    field.focus();
  });
}

// Replacing the entry also makes a browser forget that it was posted, so going back to it sends nothing again.
const ownAddress = document.querySelector("a[data-own-address]")?.getAttribute("href");
const isShort = ownAddress && ownAddress.length <= MAX_ADDRESS_LENGTH;
history.replaceState(null, "", isShort ? ownAddress : location.href);

// A browser ignores `autofocus` if the address has a fragment.
const mistaken = document.querySelector("[aria-invalid]");
if (mistaken instanceof HTMLElement) mistaken.focus();
