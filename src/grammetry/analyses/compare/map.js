// The map of a comparison's findings. A cell opens its test, its curves and each unit's value.

const ALPHA = 0.05;

/** A test's sign on the map, and what it means. */
function markOf(test) {
  if (test?.p_corrected == null) return { sign: "", kind: "untested", means: "not tested" };
  const [found, same] = [test.p_corrected, test.p_corrected_at_same_ttr ?? 1].map((p) => p < ALPHA);
  const up = (found ? test.estimate : test.estimate_at_same_ttr) > 0;
  const kind = up ? "positive" : "negative";
  if (!found && !same) return { sign: "", kind: "none", means: "no finding" };
  if (!found) return { sign: up ? "+" : "−", kind: "only", means: `${kind} only at the same type-token ratio` };
  const holds = same && test.estimate * test.estimate_at_same_ttr > 0;
  const sign = (holds ? "▼▲" : "▽△")[Number(up)];
  return { sign, kind: holds ? `${kind} holds` : kind, means: `${kind}, ${holds ? "also" : "but not"} at the same type-token ratio` };
}

/** As `decimals` and `interval` of reporting.py write it. */
function intervalText(middle, low, high, digits = high > low ? Math.max(1 - Math.floor(Math.log10(high - low)), 0) : 3) {
  const fixed = (value) => value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
  return middle == null ? "–" : fixed(middle) + (low == null ? "" : ` (${fixed(low)} to ${fixed(high)})`);
}

const pText = (p) => (p == null ? "–" : p < 0.001 ? "< 0.001" : String(Number(p.toPrecision(Math.abs(p - ALPHA) < 0.0005 ? 4 : 2))));
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const layerText = (layer) => (layer === "mean" ? "averaged over layers" : `at layer ${layer}`);

class FindingsMap {
  box = byId("map");
  detail = byId("cell");
  charts = Object.fromEntries(["groups", "effect", "units"].map((name) => [name, new Chart(byId(`cell-${name}`), "at")]));

  constructor(maps) {
    this.maps = maps;
    this.box.onclick = ({ target }) => target.dataset.outcome && this.open(target);
    this.box.onkeydown = (event) => event.target.dataset.outcome && this.press(event);
  }

  async open(cell) {
    await change({ outcome: cell.dataset.outcome, at: cell.dataset.layer }, cell);
    byId("cell-title").scrollIntoView({ block: "nearest" });
  }

  press(event) {
    const cell = event.target;
    const [row, column] = [cell.parentElement, cell.cellIndex];
    const next = {
      ArrowLeft: cell.previousElementSibling,
      ArrowRight: cell.nextElementSibling,
      ArrowUp: row.previousElementSibling?.cells[column],
      ArrowDown: row.nextElementSibling?.cells[column],
    };
    if (event.key === "Enter" || event.key === " ") this.open(cell);
    else if (event.key in next) next[event.key]?.dataset.outcome && next[event.key].focus();
    else return;
    event.preventDefault();
  }

  testsOf(outcome) {
    const named = (row) => Object.fromEntries(this.map.testColumns.map((name, n) => [name, row[n]]));
    return new Map((this.contrast.tests[outcome.key] ?? []).map((row) => [row[0], named(row)]));
  }

  draw() {
    const map = this.maps[choice("compared", this.maps.map(({ title }, n) => [String(n), title]))];
    for (const [key, value] of Object.entries(map.first)) {
      if (!view.has(key)) view.set(key, value);
    }
    const layers = ["mean", ...Array.from({ length: map.depth + 1 }, (_, n) => String(n))];
    const chosen = (name, list) => {
      const key = choice(name, list.map((each) => [each.key, capital(each.title)]));
      return list.find((each) => each.key === key);
    };
    const [contrast, outcome] = [chosen("contrast", map.contrasts), chosen("outcome", map.outcomes)];
    const layer = choice("at", layers.map((each) => [each, each === "mean" ? "Mean over layers" : each]));
    if (contrast !== this.contrast) {
      Object.assign(this, { map, contrast });
      byId("map-title").textContent = `${capital(contrast.title)}, in ${map.title}`;
      this.box.style.setProperty("--layers", layers.length);
      this.box.replaceChildren(...map.measures.map((measure) => this.grid(measure, layers)), this.detail);
    }
    const cells = [...this.box.querySelectorAll("td[data-outcome]")];
    const cell = cells.find(({ dataset }) => dataset.outcome === outcome.key && dataset.layer === layer);
    if (cell === this.cell) return;
    this.cell = cell;
    for (const each of cells) Object.assign(each, { ariaSelected: String(each === cell), tabIndex: -1 });
    for (const grid of this.box.querySelectorAll("[role=grid]")) (grid.contains(cell) ? cell : grid.querySelector("td")).tabIndex = 0;
    const focused = document.activeElement;
    if (cell.closest(".pan").nextElementSibling !== this.detail) cell.closest(".pan").after(this.detail);
    focused.focus({ preventScroll: true }); // to move the detail takes the focus from its menus
    this.describe(outcome, layer);
  }

  /** One measure: a row for each group of words, and a column for each layer. */
  grid([measure, title], layers) {
    const step = layers.length > 12 ? 5 : 1;
    const heads = layers.map((layer) => element("th", { scope: "col", ariaLabel: layer }, layer === "mean" || layer % step === 0 ? layer : ""));
    const rows = this.map.outcomes.filter((outcome) => outcome.measure === measure).map((outcome) => {
      const tests = this.testsOf(outcome);
      const cells = layers.map((layer) => {
        const { sign, kind, means } = markOf(tests.get(layer));
        const primary = tests.get(layer)?.primary;
        const label = `${capital(outcome.title)}, ${layerText(layer)}: ${means}${primary ? " (the primary outcome)" : ""}`;
        const cell = element("td", { className: kind + (primary ? " primary" : ""), title: label, ariaLabel: label }, sign);
        Object.assign(cell.dataset, { outcome: outcome.key, layer });
        return cell;
      });
      return element("tr", {}, element("th", { scope: "row", title: outcome.title }, outcome.label), ...cells);
    });
    const head = element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Layer"), ...heads));
    const table = element("table", { role: "grid" }, element("caption", {}, title), head, element("tbody", {}, ...rows));
    return element("div", { className: "pan" }, table);
  }

  describe(outcome, layer) {
    const tests = this.testsOf(outcome);
    const test = tests.get(layer) ?? {};
    const title = `${capital(outcome.title)}, ${layerText(layer)}`;
    byId("cell-title").textContent = `${title}: ${markOf(test).means}`;
    const estimate = (end) => `${intervalText(test[`estimate${end}`], test[`low${end}`], test[`high${end}`])}, corrected p ${pText(test[`p_corrected${end}`])}`;
    const names = new Map(this.map.levels.map(({ key, name }) => [key, name]));
    const means = (this.map.curves[outcome.key] ?? []).filter(([, at]) => at === layer);
    const facts = {
      [capital(this.contrast.title)]: estimate(""),
      "At the same type-token ratio": estimate("_at_same_ttr"),
      "In standard deviations": intervalText(test.standardised, test.standardised_low, test.standardised_high, 2),
      "Base value": shown(test.base),
      "Mean ± standard error": means.map(([level, , mean, se]) => `${names.get(level)}: ${shown(mean)} ± ${shown(se, 2)}`).join("; "),
      Units: String(test.n_units ?? 0),
    };
    byId("cell-facts").replaceChildren(...Object.entries(facts).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
    const measure = new Map(this.map.measures).get(outcome.measure);
    const contents = { groups: this.groups(outcome, measure), effect: this.effect(tests, measure), units: this.units(outcome, layer, test, measure) };
    byId("cell-legend").replaceChildren(...this.map.levels.map(({ name, colour }) => element("span", {}, element("span", { className: "line", style: `color: ${colour}` }), element("bdi", {}, name))));
    byId("cell-units").closest("figure").hidden = !contents.units;
    byId("no-units").hidden = Boolean(contents.units);
    for (const [name, content] of Object.entries(contents).filter(([, each]) => each)) {
      const about = { title: name === "units" ? title : capital(outcome.title), subtitle: this.map.title, depth: this.map.depth };
      const file = fileName(name, this.map.title, ...(name === "groups" ? [] : [this.contrast.key]), outcome.key, ...(name === "units" ? [layer] : []));
      this.charts[name].draw({ ...about, name: file, ...content }, name === "units" ? null : layer === "mean" ? -1 : Number(layer));
    }
  }

  groups(outcome, measure) {
    const rows = (this.map.curves[outcome.key] ?? []).map(([level, layer, mean, se, n_units]) => ({ level, layer, mean, se, n_units }));
    const traces = this.map.levels.flatMap(({ key, name, colour }) => {
      const points = byLayer(rows.filter(({ level, mean }) => level === key && mean != null));
      return [band(withErrors(points), colour), trace(points, "mean", name, colour)];
    });
    return { rows, traces, layout: { yaxis: axis(measure) } };
  }

  effect(tests, measure) {
    const { colour } = this.map.levels.find(({ key }) => key === this.contrast.level) ?? this.map.levels[1];
    const points = byLayer([...tests.values()].filter(({ low }) => low != null));
    const traces = [
      band(points, colour),
      trace(points, "estimate", "as measured", colour),
      { ...trace(points, "estimate_at_same_ttr", "at the same type-token ratio", colour), mode: "lines", line: { color: colour, dash: "dash", width: 1.5 } },
      { ...trace(points.filter((p) => p.p_corrected < ALPHA), "estimate", "corrected p < 0.05", colour), mode: "markers", marker: { size: 7, color: colour }, hoverinfo: "skip", hovertemplate: "" },
    ];
    const name = this.map.isSlope ? `${measure} per step of 1 in ${this.map.by}` : `Difference in ${measure}`;
    return { rows: [...tests.values()], traces, layout: { yaxis: axis(name, { zeroline: true, rangemode: "tozero" }) } };
  }

  /** A dot for each unit, by group or against the number. Lines join the dots of one unit. */
  units(outcome, layer, test, measure) {
    const { isSlope, by, levels, points, values } = this.map;
    const own = values[`${outcome.key}/${layer}`]?.split(";");
    if (!own) return null;
    const rows = points.flatMap((point, n) => (own[n] ? { ...point, value: Number(own[n]) } : []));
    const within = [...new Set(rows.map(({ interaction }) => interaction))].sort();
    const split = !isSlope && within.length > 1 && within.length <= 4 ? within : [null];
    const place = ({ level, interaction }) => levels.findIndex(({ key }) => key === level) * split.length + Math.max(split.indexOf(interaction), 0);
    const x = (row) => (isSlope ? row.by : place(row) + 0.4 * (((row.unit * 0.618) % 1) - 0.5));
    const ordered = rows.toSorted((a, b) => a.unit - b.unit || x(a) - x(b));
    const joined = ordered.flatMap((row, n) => (row.unit === ordered[n + 1]?.unit ? [row, ordered[n + 1], null] : []));
    const at = (list) => ({ x: list.map((row) => row && x(row)), y: list.map((row) => row && row.value) });
    const traces = [
      { ...at(joined), mode: "lines", line: { color: "#98a1ab66", width: 0.7 }, hoverinfo: "skip", showlegend: false },
      ...levels.map(({ key, name, colour }) => ({
        ...at(rows.filter(({ level }) => level === key)),
        ...{ name: plain(name), mode: "markers", marker: { color: colour, size: 5, opacity: 0.7 }, hovertemplate: "%{y}" },
      })),
    ];
    const ticks = levels.flatMap(({ name }) => split.map((part) => plain(part == null ? name : `${name}, ${part}`)));
    let xaxis = axis("", { tickvals: [...ticks.keys()], ticktext: ticks, range: [-0.5, ticks.length - 0.5], showgrid: false });
    if (isSlope) xaxis = axis(by);
    if (isSlope && !this.contrast.isInteraction && test.estimate != null) {
      const xs = rows.map(x).sort((a, b) => a - b);
      const [middle, ends] = [xs.reduce((a, b) => a + b) / xs.length, [xs[0], xs.at(-1)]];
      const y = ends.map((end) => test.base + test.estimate * (end - middle));
      traces.push({ x: ends, y, name: "the estimated slope", mode: "lines", line: { color: "#1d232a" }, hoverinfo: "skip" });
    }
    return { rows, traces, layout: { xaxis, yaxis: axis(measure), hovermode: "closest" } };
  }
}

/** The rows of single layers, in order, with each layer as a number. */
const byLayer = (rows) =>
  rows.filter(({ layer }) => layer !== "mean").map((row) => ({ ...row, layer: Number(row.layer) })).sort((a, b) => a.layer - b.layer);

function trace(points, column, name, colour) {
  const [x, y] = ["layer", column].map((key) => points.map((point) => point[key]));
  return { x, y, name: plain(name), mode: "lines+markers", marker: { size: 3 }, line: { color: colour, width: 2 }, hovertemplate: "%{y:.3g}" };
}

if (byId("map")) {
  const findings = new FindingsMap(await Promise.all(all(".map-data").map(async (each) => JSON.parse(await unpack(each)))));
  drawers.push(() => findings.draw());
}
