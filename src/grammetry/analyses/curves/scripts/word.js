// The chosen word: its trajectory, and its nearest neighbour at every layer.

const CONTEXT = 4; // words on either side of a neighbour

function showWord(words, row, neighbours, view) {
  describe(words, row, neighbours[view.layer], view.layer);
  drawTrajectory(words, row, view);
  const body = byId("path").tBodies[0];
  const focused = body.contains(document.activeElement);
  body.replaceChildren(...neighbours.map((other, layer) => pathRow(words, row, other, layer, view)));
  if (focused) body.querySelector("[aria-current] button").focus();
}

function describe(words, row, neighbour, layer) {
  const named = (other) => [element("bdi", {}, words.form[other]), ` (${words.upos[other]})`];
  const head = words.head[row];
  const parts = [...named(row)];
  if (head >= 0) parts.push(" depends on ", ...named(head), words.deprel[row] && ` as ${words.deprel[row]}`);
  else parts.push(" has no head");
  if (neighbour >= 0) parts.push(`. At layer ${layer} its nearest neighbour is `, ...named(neighbour), ".");
  else parts.push(". Every other word has the same form.");
  byId("word").replaceChildren(...parts);
}

function drawTrajectory(words, row, view) {
  const trace = (name, y, color, dash, yaxis) => ({
    ...{ name, y, yaxis, mode: "lines", line: { color, dash, width: 2 } },
    hovertemplate: "%{y:.4~g}",
  });
  const tag = words.upos[row];
  const peers = words.local_id.filter((_, other) => words.upos[other] === tag);
  const medians = peers[0].map((_, layer) => quantiles(peers.map((ids) => ids[layer]), 2)[0] ?? null);
  const traces = [
    trace("this word", words.local_id[row], "#1d232a", "solid", "y2"),
    trace(`median ${plain(tag)}`, medians, "#8a939d", "dot", "y2"),
    trace("in first", words.rank_to_first[row], "#332288", "solid", "y"),
    trace("in last", words.rank_to_last[row], "#44AA99", "dash", "y"),
  ];
  const decades = { type: "log", dtick: 1, range: [-0.1, Math.log10(words.form.length)] };
  const layout = {
    yaxis: axis("Neighbour's rank", { domain: [0, 0.45], ...decades }),
    yaxis2: axis("Local ID", { domain: [0.53, 1], rangemode: "tozero" }),
    hoversubplots: "axis",
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", font: { size: 11 } },
  };
  plot(byId("trajectory"), traces, layout, view);
}

function pathRow(words, row, other, layer, view) {
  const current = layer === view.layer;
  const button = element("button", { ariaLabel: `Layer ${layer}` }, layer);
  button.addEventListener("click", () => view.chooseLayer(layer));
  const found = other >= 0;
  const context = (className, from, to) =>
    element("td", { className }, found ? element("bdi", {}, ...passage(words, from, to, words.head[row])) : "");
  const offset = words.word[other] - words.word[row];
  return element(
    "tr",
    { ariaCurrent: current ? "true" : null },
    element("th", { scope: "row" }, button),
    context("before", other - CONTEXT, other),
    context("found", other, other + 1),
    context("after", other + 1, other + 1 + CONTEXT),
    element("td", {}, words.upos[other] ?? "–"),
    element("td", { className: "relation" }, found ? relations(words, row, other).join(", ") : ""),
    numberCell(found ? `${offset > 0 ? "+" : "−"}${Math.abs(offset)}` : "–"),
    numberCell(shown(words.local_id[row][layer])),
    numberCell(words.rank_to_first[row][layer]),
    numberCell(words.rank_to_last[row][layer]),
  );
}

/** The words of rows `from` up to `to`, with the head marked. */
function passage(words, from, to, head) {
  const start = Math.max(from, 0);
  return words.form.slice(start, to).flatMap((form, i) => [
    i && words.before[start + i] ? " " : "",
    start + i === head ? element("span", { className: "head" }, form) : form,
  ]);
}

function relations(words, row, other) {
  const holds = {
    head: words.head[row] === other,
    dependent: words.head[other] === row,
    "same form": words.form[row].toLowerCase() === words.form[other].toLowerCase(),
    adjacent: Math.abs(words.word[row] - words.word[other]) === 1,
  };
  return Object.keys(holds).filter((name) => holds[name]);
}
