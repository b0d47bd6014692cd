// The chart of curves, and the table that is its legend and holds its values.

class Curves {
  constructor(data, view) {
    this.data = data;
    this.view = view;
    this.hidden = new Set();
    for (const id of ["grouping", "measure"]) byId(id).addEventListener("change", () => this.choose());
  }

  /** Offer what the chosen corpus and model have, and show the chosen curves. */
  choose() {
    let panels = this.data.panels.filter(
      (panel) => panel.corpus === byId("corpus").value && panel.model === byId("model").value,
    );
    for (const key of ["grouping", "measure"]) {
      offer(byId(key), [...new Set(panels.map((panel) => panel[key]))].map((name) => [name]));
      panels = panels.filter((panel) => panel[key] === byId(key).value);
    }
    const { groups = [], found = 0 } = this.data.groupings[byId("grouping").value] ?? {};
    this.curves = groups.flatMap((group) => {
      const curve = panels[0]?.curves.find((other) => other.group === group.name);
      return curve ? [{ ...group, ...curve }] : [];
    });
    byId("values").tBodies[0].replaceChildren(...this.curves.map((curve) => this.row(curve)));
    byId("curve-note").textContent = !this.curves.length
      ? "No group has enough words for an estimate."
      : found > groups.length
        ? `Of ${found} groups, the chart has the ${groups.length} that most documents hold.`
        : "";
    this.draw();
  }

  row({ name, colour, dash }) {
    const box = element("input", { type: "checkbox", checked: !this.hidden.has(name) });
    box.addEventListener("change", () => {
      this.hidden[box.checked ? "delete" : "add"](name);
      this.draw();
    });
    const line = element("span", { className: `line ${dash}`, style: `color: ${colour}` });
    const label = element("label", {}, box, line, element("bdi", {}, name));
    return element("tr", {}, element("th", { scope: "row" }, label), numberCell(""), numberCell(""));
  }

  draw() {
    byId("values-at").textContent = `At layer ${this.view.layer}`;
    this.curves.forEach(({ layer, mean, se, n }, row) => {
      const at = layer.indexOf(this.view.layer);
      const [, value, documents] = byId("values").tBodies[0].rows[row].cells;
      value.textContent = shown(mean[at]) + plusMinus(se[at]);
      documents.textContent = n[at] ?? "–";
    });
    const visible = this.curves.filter(({ name }) => !this.hidden.has(name));
    const traces = [...visible.map(band), ...visible.map((curve) => line(curve, this.view.depth))];
    plot(byId("chart"), traces, { yaxis: axis(byId("measure").value) }, this.view);
  }
}

const plusMinus = (se) => (se == null ? "" : ` ± ${se >= 100 ? se : se.toPrecision(2)}`);

function band({ layer, mean, se, colour }) {
  const edge = (side) => mean.map((value, i) => value + side * (se[i] ?? 0));
  return {
    x: [...layer, ...[...layer].reverse()],
    y: [...edge(1), ...edge(-1).reverse()],
    mode: "none",
    fill: "toself",
    fillcolor: translucent(colour, 0.14),
    hoverinfo: "skip",
  };
}

/** A layer with no estimate is a gap in the line. */
function line({ name, layer, mean, se, colour, dash }, depth) {
  const at = Array.from({ length: depth + 1 }, (_, state) => layer.indexOf(state));
  return {
    name: plain(name),
    y: at.map((i) => mean[i] ?? null),
    text: at.map((i) => shown(mean[i]) + plusMinus(se[i])),
    mode: "lines+markers",
    marker: { size: 3 },
    line: { color: colour, dash, width: 2 },
    hovertemplate: "%{text}",
  };
}
