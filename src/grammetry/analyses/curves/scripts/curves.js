// The chart of curves, and the table that is its legend and holds its values.

const data = JSON.parse(await unpack(byId("curve-data")));
const modelOf = (key) => data.models.find((model) => model.key === key);
const SPREADS = {
  se: "one standard error across documents",
  sd: "one standard deviation across folds",
  interval: "their 95% interval",
};

/** A panel's curves in the order of their legend, each with its look and a point a layer. */
function curvesOf(panel) {
  const found = new Map(panel.curves);
  return data.groupings[panel.grouping].groups.flatMap((group) => {
    const at = [];
    for (const [layer, mean, se, n, low, high] of found.get(group.name) ?? []) {
      at[layer] = { layer, mean, se, n, low: low ?? mean - se, high: high ?? mean + se };
    }
    return at.length ? [{ ...group, at }] : [];
  });
}

function valueText(point) {
  const { mean, se, low, high } = point ?? {};
  if (se != null) return `${shown(mean)} ± ${shown(se, 2)}`;
  return shown(mean) + (low < high ? ` (${shown(low)} to ${shown(high)})` : "");
}

function legendEntry({ name, colour, dash }) {
  return [element("span", { className: `line ${dash}`, style: `color: ${colour}` }), element("bdi", {}, name)];
}

/** What a Chart draws of a panel. */
function chartOf(panel, curves, yaxis = {}) {
  const { corpus, model, grouping, measure, title, spread } = panel;
  const { title: modelTitle, depth } = modelOf(model);
  const row = (group, { layer, mean, se, n, low, high }) => ({
    ...{ corpus, model, grouping, measure, group, layer, mean },
    ...(spread === "interval" ? { low, high } : { [spread]: se }),
    n_documents: n,
  });
  const hidden = curvesOf(panel).flatMap(({ name }) => (curves.some((curve) => curve.name === name) ? [] : name));
  return {
    name: fileName(measure, model, corpus, grouping, ...(hidden.length ? ["without", ...hidden] : [])),
    title,
    subtitle: `${modelTitle} on ${corpus}, by ${data.groupings[grouping].title}. Bands: ${SPREADS[spread]}.`,
    rows: curves.flatMap(({ name, at }) => at.flatMap((point) => row(name, point))),
    traces: [...curves.map(errorBand), ...curves.map(line)],
    layout: { yaxis: axis(title.split(" (")[0], yaxis) },
    depth,
  };
}

const errorBand = ({ at, colour }) => band(at.filter(Boolean), colour);

/** A layer with no estimate is a gap in the line. */
function line({ name, at, colour, dash }) {
  return {
    name: plain(name),
    y: Array.from(at, (point) => point?.mean ?? null),
    text: Array.from(at, valueText),
    mode: "lines+markers",
    marker: { size: 3 },
    line: { color: colour, dash, width: 2 },
    hovertemplate: "%{text}",
  };
}

/** Settle the view's model, corpus and layer, which the words follow too. */
function chooseRun() {
  const { depth } = modelOf(choice("model", data.models.map(({ key, title }) => [key, title])));
  choice("corpus", data.corpora.map((name) => [name, name]));
  const layer = /^\d+$/.test(view.get("layer")) ? Math.min(view.get("layer"), depth) : Math.ceil(depth / 2);
  view.set("layer", layer);
  for (const slider of all(".layer input")) Object.assign(slider, { max: depth, value: layer });
  for (const label of all(".layer b")) label.textContent = layer;
}

class Curves {
  chart = new Chart(byId("chart"));
  table = byId("values").tBodies[0];

  /** The view's panel, among those that its corpus and model have. */
  choose() {
    const narrow = (panels, key) => panels.filter((panel) => panel[key] === view.get(key));
    const ofRun = narrow(narrow(data.panels, "corpus"), "model");
    choice("grouping", [...new Map(ofRun.map(({ grouping }) => [grouping, data.groupings[grouping].title]))]);
    const panels = narrow(ofRun, "grouping");
    choice("measure", panels.map(({ measure, title }) => [measure, title]));
    return narrow(panels, "measure")[0];
  }

  draw() {
    const [panel, layer] = [this.choose(), Number(view.get("layer"))];
    const curves = panel ? curvesOf(panel) : [];
    if (panel !== this.panel) this.table.replaceChildren(...curves.map((curve) => this.row(curve)));
    this.panel = panel;
    byId("chart").closest(".chart-and-values").hidden = !panel;
    byId("no-curves").hidden = Boolean(panel);
    byId("chart-title").hidden = byId("curve-note").hidden = !panel;
    if (!panel) return;

    const hidden = view.getAll("hide");
    curves.forEach(({ name, at }, row) => {
      const [group, value, documents] = this.table.rows[row].cells;
      group.querySelector("input").checked = !hidden.includes(name);
      value.textContent = valueText(at[layer]);
      documents.textContent = at[layer]?.n ?? "–";
    });
    const { title, groups, found } = data.groupings[panel.grouping];
    const some = found > groups.length ? ` Of ${found} groups, the chart has the ${groups.length} that most documents hold.` : "";
    byId("values-at").textContent = `At layer ${layer}`;
    byId("chart-title").textContent = `${panel.title}, by ${title}: ${modelOf(panel.model).title} on ${panel.corpus}`;
    byId("curve-note").textContent = `Means, in a band of ${SPREADS[panel.spread]}.${some}`;
    this.chart.draw(chartOf(panel, curves.filter(({ name }) => !hidden.includes(name))), layer);
  }

  row(curve) {
    const { name } = curve;
    const box = element("input", { type: "checkbox" });
    box.onchange = () => {
      const others = view.getAll("hide").filter((other) => other !== name);
      change({ hide: box.checked ? others : [...others, name] }, box);
    };
    const header = element("th", { scope: "row" }, element("label", {}, box, ...legendEntry(curve)));
    return element("tr", {}, header, numberCell(""), numberCell(""));
  }
}

const curves = new Curves();
drawers.push(chooseRun, () => curves.draw());
