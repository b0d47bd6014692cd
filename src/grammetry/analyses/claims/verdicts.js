// The verdict that the reader has chosen: its evidence, and the curves that it rests on.

for (const link of all(".verdicts a")) {
  link.onclick = async (event) => {
    event.preventDefault();
    await change({ verdict: link.ariaExpanded === "true" ? [] : link.hash.slice(1) }, link);
    link.scrollIntoView({ block: "nearest" }); // evidence above it may have closed
  };
}

/** Draw each panel that the box names, as corpus/model/grouping/measure. A measure has one scale. */
function drawEvidence(box) {
  const panels = box.dataset.panels
    .split(" ")
    .flatMap((key) => data.panels.find((p) => [p.corpus, p.model, p.grouping, p.measure].join("/") === key) ?? []);
  const plainMeasure = (panel) => panel.measure.split(".")[0];
  for (const panel of panels) {
    const alike = panels.filter((other) => plainMeasure(other) === plainMeasure(panel));
    const points = alike.flatMap(curvesOf).flatMap(({ at }) => at.filter(Boolean));
    const [low, high] = [-1, 1].map((side) => side * Math.max(...points.map(({ mean, se }) => side * mean + se)));
    const range = [low - (high - low) / 20, high + (high - low) / 20];
    const curves = curvesOf(panel);
    const title = `${panel.title}: ${modelOf(panel.model).title} on ${panel.corpus}`;
    const plot = element("div", { className: "plot", role: "img", ariaLabel: title });
    const entries = curves.map((curve) => element("span", {}, ...legendEntry(curve)));
    const legend = element("div", {}, element("p", { className: "legend" }, ...entries));
    legend.append(element("p", { className: "doubt" }, doubts(curves)));
    box.append(element("figure", {}, element("h5", {}, title), plot, legend));
    new Chart(plot).draw(chartOf(panel, curves, { range }));
  }
}

/** The evidence is kept after all the verdicts, where it is printed. The chosen moves to its claim. */
let shownVerdict;
drawers.push(() => {
  if (shownVerdict === view.get("verdict")) return;
  shownVerdict = view.get("verdict");
  for (const link of all(".verdicts a")) {
    const evidence = byId(link.hash.slice(1));
    const open = evidence.id === shownVerdict;
    link.ariaExpanded = String(open);
    evidence.querySelector(".charts").replaceChildren();
    if (open) {
      link.closest("article").after(evidence);
      drawEvidence(evidence.querySelector(".charts"));
    } else byId("evidence").append(evidence);
  }
});
