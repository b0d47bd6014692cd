// What every section's script may use. The page joins them all into one module, with this first.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

/** An element with these properties. Its children are nodes or text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const numberCell = (text) => element("td", { className: "n" }, text);

/** A number to so many significant digits, but with all those before the point. */
function shown(value, digits = 3) {
  if (value == null) return "–";
  const text = value.toPrecision(digits);
  return (text.includes("e+") ? value.toFixed(0) : text).replace(/^-/, "−");
}

/** The text that `pack` of reporting.py put into an element. */
function unpack(source) {
  const bytes = Uint8Array.from(atob(source.textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

if (!window.DecompressionStream) {
  byId("loading").textContent = "The interactive charts and the downloads need a browser of 2023 or later.";
}

// Downloads

const download = (name, address) => element("a", { download: name, href: address }).click();

/** A file's name from all that tells its content from another's, in letters that any disk allows. */
const fileName = (...parts) => parts.join("_").replace(/[\s/\\:*?"<>|]+/g, "_");

/** The byte-order mark tells a spreadsheet that the text is UTF-8. */
const downloadCsv = (name, text) => download(name, URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })));

/** Objects with the same keys as CSV. As in tables.py, a text is never left to run as a formula. */
function csv(rows) {
  const cell = (value) =>
    typeof value === "string" ? `"${value.replace(/^[=+\-@\t\r']/, "'$&").replaceAll('"', '""')}"` : (value ?? "");
  return [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map((row) => `${row.map(cell)}\n`).join("");
}

for (const button of all("button[data-file]")) {
  const { file, source } = button.dataset;
  button.onclick = async () => downloadCsv(file, await unpack(source ? byId(source) : button.nextElementSibling));
}

byId("copy").onclick = async () => {
  const parts = [byId("paragraph"), ...byId("references").children];
  try {
    await navigator.clipboard.writeText(parts.map((part) => part.textContent).join("\n\n"));
    byId("copied").value = "Copied.";
  } catch {
    getSelection().selectAllChildren(byId("citable"));
    byId("copied").value = "This browser does not let the page copy. The text is selected for you to copy.";
  }
};

// The view: all that the reader has chosen. The address keeps it, as in #curves&model=gpt2&layer=3.

let view = new URLSearchParams();
let place = "";
let drawing = Promise.resolve();

/** Each section adds a function that draws it from `view` and `place`, and corrects what they have wrong. */
const drawers = [];

function draw() {
  drawing = drawing.then(async () => {
    for (const drawer of drawers) await drawer();
  });
  return drawing;
}

/** Marks the entries of the history among which Back changes only the place, and keeps the view. */
let visit = history.state ?? Math.random();
let waiting;

function remember() {
  clearTimeout(waiting);
  history.replaceState(visit, "", `#${place}&${view}`);
}

/**
 * Set keys of the view, each to a value or a list. `origin` is the element that the reader used.
 * Browsers limit how often the address may change, so it follows a `passing` change after a pause.
 */
async function change(changes, origin, { passing = false } = {}) {
  for (const [key, values] of Object.entries(changes)) {
    view.delete(key);
    for (const value of [values].flat()) view.append(key, value);
  }
  place = origin.closest("section, article").id;
  await draw();
  clearTimeout(waiting);
  if (passing) waiting = setTimeout(remember, 200);
  else remember();
}

/** The view's choice among [value, label] pairs, or else the first. Its menus offer just these. */
function choice(key, pairs) {
  if (!pairs.some(([value]) => value === view.get(key))) view.set(key, pairs[0]?.[0] ?? "");
  for (const menu of all(`select[data-view="${key}"]`)) {
    menu.replaceChildren(...pairs.map(([value, label]) => new Option(label, value)));
    menu.value = view.get(key);
  }
  return view.get(key);
}

/** Show what the address says. One that names only a place leaves the view as it is. */
async function followAddress() {
  const [id, ...settings] = location.hash.slice(1).split("&");
  const first = !("ready" in document.body.dataset);
  clearTimeout(waiting);
  place = id;
  if (settings.length && (first || history.state !== visit)) {
    view = new URLSearchParams(settings.join("&"));
    visit = history.state ?? Math.random();
  }
  await draw();
  byId(place)?.scrollIntoView();
  if (place || !first) remember();
}

addEventListener("hashchange", followAddress);
for (const control of all("[data-view]")) {
  const changes = () => ({ [control.dataset.view]: control.value });
  control.onchange = () => change(changes(), control);
  if (control.type === "range") control.oninput = () => change(changes(), control, { passing: true });
}

/** Called last, once every section has added its drawer. */
async function start() {
  document.body.classList.add("live");
  await followAddress();
  document.body.dataset.ready = "";
}

addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
