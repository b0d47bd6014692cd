// What the other scripts share. They are joined into one module, in which main.js comes last.

const byId = (id) => document.getElementById(id);

/** An element with these properties. Its children are nodes or text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const numberCell = (text) => element("td", { className: "n" }, text);

/** The text that packing.py put into an element. */
function unpack(source) {
  const bytes = Uint8Array.from(atob(source.textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** Fill a select with [value, label] pairs, keeping its choice if that is still on offer. */
function offer(select, choices) {
  const chosen = select.value;
  select.replaceChildren(...choices.map(([value, label = value]) => new Option(label, value)));
  if (choices.some(([value]) => value === chosen)) select.value = chosen;
}

/** Plotly reads some HTML in its labels. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const shown = (value) => (value == null ? "–" : value >= 1000 ? value.toFixed(0) : value.toPrecision(3));

const translucent = (colour, alpha) => colour + Math.round(alpha * 255).toString(16).padStart(2, "0");

function axis(title, more = {}) {
  const look = { gridcolor: "#eceef1", linecolor: "#56606b", ticks: "outside", zeroline: false };
  return { title: { text: title, standoff: 8 }, automargin: true, fixedrange: true, ...look, ...more };
}

/** Draw traces over the layers with a rule at the chosen one. A click chooses another. */
function plot(target, traces, layout, { layer, depth, chooseLayer }) {
  const first = !target.data;
  const rule = { color: "#56606b", width: 1 };
  Plotly.react(
    target,
    traces,
    {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1d232a" },
      margin: { t: 10, r: 10, b: 40, l: 50 },
      hovermode: "x unified",
      hoverlabel: { namelength: 30 },
      showlegend: false,
      xaxis: axis("Layer", { range: [-0.3, depth + 0.3], showgrid: false, dtick: Math.ceil(depth / 12) }),
      shapes: [{ type: "line", x0: layer, x1: layer, yref: "paper", y0: 0, y1: 1, line: rule }],
      ...layout,
    },
    { displayModeBar: false, responsive: true },
  );
  if (first) target.on("plotly_click", ({ points }) => chooseLayer(points[0].x));
}
