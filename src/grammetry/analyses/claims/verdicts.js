// The verdict that the reader has chosen: its evidence, and the curves or scores that it rests on.

for (const link of all(".verdicts a")) {
  link.onclick = async (event) => {
    event.preventDefault();
    const [id, open] = [link.hash.slice(1), link.ariaExpanded === "true"];
    await change({ verdict: open ? [] : id }, link);
    (open ? link : byId(id)).scrollIntoView({ block: "nearest" });
  };
}

/** Draw each panel that the box names, as corpus/model/grouping/measure. */
function drawCurves(box) {
  const panels = box.dataset.panels
    .split(" ")
    .flatMap((key) => data.panels.find((p) => [p.corpus, p.model, p.grouping, p.measure].join("/") === key) ?? []);
  // A measure has one scale, but for cID, which can be four times as high in one cloud as in another.
  const scale = (panel) => (/^cid\b/.test(panel.measure) ? panel : `${panel.grouping}/${panel.measure.split(".")[0]}`);
  for (const panel of panels) {
    const alike = panels.filter((other) => scale(other) === scale(panel));
    const points = alike.flatMap(curvesOf).flatMap(({ at }) => at.filter(Boolean));
    const [low, high] = [Math.min(...points.map((p) => p.low)), Math.max(...points.map((p) => p.high))];
    const range = [low - (high - low) / 20, high + (high - low) / 20];
    const curves = curvesOf(panel);
    const title = `${panel.title}: ${modelOf(panel.model).title} on ${panel.corpus}`;
    const plot = element("div", { className: "plot", role: "img", ariaLabel: title });
    const entries = curves.map((curve) => element("span", {}, ...legendEntry(curve)));
    const legend = element("div", {}, element("p", { className: "legend" }, ...entries));
    box.append(element("figure", {}, element("h5", {}, title), plot, legend));
    new Chart(plot).draw(chartOf(panel, curves, { range }));
  }
}

/** Draw a classifier's accuracy beside its baselines, once for each set of words that it was tested on. */
function drawScores(box) {
  const tests = JSON.parse(box.dataset.scores);
  const highest = Math.max(...tests.flatMap(({ rows }) => rows.map(({ mean, high }) => high ?? mean)));
  for (const { name, title, subtitle, rows } of tests) {
    const bars = {
      ...{ type: "bar", orientation: "h", showlegend: false, width: 0.4, hovertemplate: "%{x:.3f}<extra></extra>" },
      x: rows.map(({ mean }) => mean),
      y: [...rows.keys()],
      marker: { color: rows.map(({ features }) => (features.includes("id+ii") ? "#0072B2" : "#98a1ab")) },
      error_x: { array: rows.map(({ mean, high }) => high - mean), arrayminus: rows.map(({ mean, low }) => mean - low), thickness: 1.2, color: "#1d232a" },
    };
    const label = (row, y) => ({ text: `${row.predicted_from}: ${row.mean.toFixed(3)}`, x: 0, y: y - 0.42, xanchor: "left", showarrow: false });
    const layout = {
      xaxis: axis("Accuracy, with its 95% interval", { range: [0, 1.05 * highest] }),
      yaxis: axis("", { visible: false, range: [rows.length - 0.6, -0.7] }),
      annotations: rows.map(label),
      margin: { t: 10, r: 10, b: 40, l: 10 },
      hovermode: "closest",
    };
    const plot = element("div", { className: "plot", role: "img", ariaLabel: `${title}. Its values download as CSV.` });
    box.append(element("figure", {}, element("h5", {}, title), plot));
    new Chart(plot).draw({ name, title, subtitle, rows, layout, traces: [bars] });
  }
}

/** The evidence is kept after all the verdicts, where it is printed. The chosen moves to its claim. */
let shownVerdict;
drawers.push(() => {
  if (byId(place)?.matches(".evidence")) view.set("verdict", place); // a verdict's own link
  if (shownVerdict === view.get("verdict")) return;
  shownVerdict = view.get("verdict");
  for (const link of all(".verdicts a")) {
    const evidence = byId(link.hash.slice(1));
    const open = evidence.id === shownVerdict;
    link.ariaExpanded = String(open);
    evidence.querySelectorAll(".plot").forEach((plot) => Plotly.purge(plot));
    evidence.querySelector(".charts").replaceChildren();
    if (open) {
      link.closest("article").after(evidence);
      for (const draw of [drawCurves, drawScores]) draw(evidence.querySelector(".charts"));
    } else byId("evidence").append(evidence);
  }
});
