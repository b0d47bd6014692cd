// The chosen word: its trajectory, and its nearest neighbour at every layer.

const CONTEXT = 4; // words on either side of a neighbour

/** `nearest` has, for each layer, the neighbour's `row` and its ranks in the `first` and `last` state. */
function showWord(words, row, nearest, layer, chart) {
  describe(words, row, nearest.row[layer], layer);
  chart.draw(trajectory(words, row, nearest), layer);
  const body = byId("path").tBodies[0];
  const focused = body.contains(document.activeElement);
  body.replaceChildren(...nearest.row.map((_, each) => pathRow(words, row, nearest, each, each === layer)));
  if (focused) body.querySelector("[aria-current] button").focus();
}

function describe(words, row, neighbour, layer) {
  const named = (other) => [element("bdi", {}, words.form[other]), ` (${words.upos[other]})`];
  const head = words.head[row];
  const parts = [...named(row)];
  if (head >= 0) parts.push(" depends on ", ...named(head), words.deprel[row] && ` as ${words.deprel[row]}`);
  else parts.push(" has no head");
  if (neighbour >= 0) parts.push(`. At layer ${layer} its nearest neighbour${view.get("neighbours") === "any" ? "" : " of another form"} is `, ...named(neighbour), ".");
  else parts.push(". Every other word has the same form.");
  const huge = words.outlier[row] ?? [];
  if (huge.length) parts.push(` It is an outlier: its vector is huge at layer${huge[1] ? "s" : ""} ${huge.join(", ")}.`);
  byId("word").replaceChildren(...parts);
}

function trajectory(words, row, nearest) {
  const trace = (name, y, color, dash, yaxis) => ({
    ...{ name, y, yaxis, mode: "lines", line: { color, dash, width: 2 } },
    hovertemplate: "%{y}",
  });
  const tag = words.upos[row];
  const peers = words.local_id.filter((_, other) => words.upos[other] === tag);
  const medians = peers[0].map((_, layer) => quantiles(peers.map((ids) => ids[layer]), 2)[0] ?? null);
  const traces = [
    trace("this word", words.local_id[row], "#1d232a", "solid", "y2"),
    trace(`median ${plain(tag)}`, medians, "#8a939d", "dot", "y2"),
    trace("rank in first", nearest.first, "#332288", "solid", "y"),
    trace("rank in last", nearest.last, "#44AA99", "dash", "y"),
  ];
  const decades = { type: "log", dtick: 1, range: [-0.1, Math.log10(words.form.length)] };
  const layout = {
    yaxis: axis("Neighbour's rank", { domain: [0, 0.45], ...decades }),
    yaxis2: axis("Local ID", { domain: [0.53, 1], rangemode: "tozero" }),
    hoversubplots: "axis",
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", font: { size: 11 }, itemclick: false, itemdoubleclick: false },
  };
  const rows = nearest.row.map((other, layer) => ({
    ...{ model: view.get("model"), word: words.word[row], form: words.form[row], layer },
    ...{ local_id: words.local_id[row][layer], median_local_id_of_tag: medians[layer] },
    ...{ neighbour_among: view.get("neighbours"), neighbour: words.word[other] },
    ...{ neighbour_form: words.form[other], neighbour_tag: words.upos[other] },
    ...{ relation: other < 0 ? "" : relations(words, row, other).join(", ") },
    ...{ rank_to_first: nearest.first[layer], rank_to_last: nearest.last[layer] },
  }));
  const { key, title, depth } = modelOf(view.get("model"));
  return {
    ...{ traces, layout, rows, depth, name: fileName("word", words.word[row], key, view.get("corpus"), view.get("neighbours")) },
    title: `“${words.form[row]}” (${tag}) through the layers`,
    subtitle: `${title} on ${view.get("corpus")}. Neighbour: the nearest among ${byId("rivals").textContent}.`,
  };
}

function pathRow(words, row, nearest, layer, current) {
  const other = nearest.row[layer];
  const button = element("button", { ariaLabel: `Layer ${layer}` }, layer);
  button.onclick = () => change({ layer }, button);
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
    numberCell(nearest.first[layer] ?? "–"),
    numberCell(nearest.last[layer] ?? "–"),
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
