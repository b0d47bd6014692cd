// A chart over layers, drawn by Plotly, with buttons that take it away as a table or a figure.

document.head.append(element("script", { text: await unpack(byId("plotly-data")) }));

/** Plotly reads some HTML in its labels. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const translucent = (colour, alpha) => colour + Math.round(alpha * 255).toString(16).padStart(2, "0");

function axis(title, more = {}) {
  const look = { gridcolor: "#eceef1", linecolor: "#56606b", ticks: "outside", zeroline: false };
  return { title: { text: plain(title), standoff: 8 }, automargin: true, fixedrange: true, ...look, ...more };
}

/** The area between the `low` and `high` of points that each have a `layer`. */
function band(points, colour) {
  const outline = [...points.map((p) => [p.layer, p.high]), ...points.map((p) => [p.layer, p.low]).reverse()];
  return {
    x: outline.map(([x]) => x),
    y: outline.map(([, y]) => y),
    mode: "none",
    fill: "toself",
    fillcolor: translucent(colour, 0.14),
    hoverinfo: "skip",
    showlegend: false,
  };
}

const withErrors = (points) => points.map((p) => ({ ...p, low: p.mean - (p.se ?? 0), high: p.mean + (p.se ?? 0) }));

class Chart {
  /** A click or a tap on the chart sets the view's `key` to a layer. */
  constructor(box, key = "layer") {
    this.box = box;
    this.key = key;
    // Plotly would take every touch for itself. Left to the browser, a swipe scrolls and a tap clicks.
    box.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
    const buttons = ["csv", "svg", "png"].map((format) =>
      element("button", { name: format, onclick: () => this.save(format) }, format.toUpperCase()),
    );
    box.after(element("p", { className: "take" }, "Download ", ...buttons));
  }

  /**
   * `content` has Plotly's `traces` and `layout`, the model's `depth`, and what a download needs:
   * a file's `name`, a `title`, a `subtitle` and the `rows` of its table. Given a `layer`, the
   * chart marks it, and a click chooses another.
   */
  draw(content, layer = null) {
    const first = !this.content;
    const drawn = JSON.stringify([content.name, content.rows]);
    if (drawn !== this.drawn || layer !== this.tapped) this.clearReadout();
    Object.assign(this, { content, drawn });
    const rule = { type: "line", x0: layer, x1: layer, yref: "paper", y0: 0, y1: 1, line: { color: "#56606b", width: 1 } };
    const layout = { ...this.layout(this.box.clientWidth), shapes: layer == null ? [] : [rule] };
    Plotly.react(this.box, content.traces, layout, { displayModeBar: false, responsive: true });
    this.allowScaling();
    if (!first) return;
    this.box.on("plotly_afterplot", () => this.allowScaling());
    if (layer == null) return;
    this.box.on("plotly_click", ({ points }) => {
      this.tapped = points[0].x;
      change({ [this.key]: this.tapped }, this.box);
    });
  }

  /** Plotly keeps a readout until the pointer leaves, which after a tap it never does. */
  clearReadout() {
    for (const area of this.box.querySelectorAll(".nsewdrag")) area.dispatchEvent(new MouseEvent("mouseout"));
  }

  layout(width) {
    const { depth, layout } = this.content;
    const step = [1, 2, 5, 10, 20].find((each) => (each * width) / depth > 45) ?? 50;
    return {
      font: { family: "Helvetica, Arial, sans-serif", size: 12, color: "#1d232a" },
      margin: { t: 10, r: 10, b: 40, l: 50 },
      dragmode: false,
      hovermode: "x unified",
      hoverlabel: { namelength: 30 },
      showlegend: false,
      xaxis: axis("Layer", { range: [-0.3, depth + 0.3], showgrid: false, dtick: step }),
      ...structuredClone(layout),
    };
  }

  /** Plotly draws to a size in pixels, and is not told of a printer's page. */
  allowScaling() {
    for (const svg of this.box.querySelectorAll(".main-svg")) {
      svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
    }
  }

  /** A figure has one size on every screen, its legend and title, and no mark of the chosen layer. */
  async save(format) {
    const { name, title, subtitle, rows, traces } = this.content;
    if (format === "csv") return downloadCsv(`${name}.csv`, csv(rows));
    const size = { width: 720, height: 440, scale: format === "png" ? 3 : 1 };
    const layout = {
      ...this.layout(size.width),
      title: { text: plain(title), subtitle: { text: plain(subtitle) }, font: { size: 15 }, x: 0.02 },
      margin: { t: 70, r: 10, b: 50, l: 60 },
      showlegend: true,
      legend: {},
    };
    download(`${name}.${format}`, await Plotly.toImage({ data: traces, layout }, { format, ...size }));
  }
}
