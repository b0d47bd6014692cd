// The sample document: its words, their colours, and the choice of one by mouse, keyboard or search.

// ColorBrewer's YlGnBu, from low local ID to high. The last two need white text.
const SCALE = ["#ffffd9", "#edf8b1", "#c7e9b4", "#7fcdbb", "#41b6c4", "#225ea8", "#0c2c84"];
const shade = (step) => `background: ${SCALE[step]}; color: ${step >= 5 ? "#fff" : "#1d232a"}`;
const folded = (text) => text.normalize().toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ");

const NEIGHBOURS = { any: "any other word", other_form: "a word of another form" };
const RIVALS = { any: "all other words", other_form: "the words of other forms" };

class Words {
  tags = new Map(data.tags.map((tag) => [tag.name, tag]));
  box = byId("document");
  chart = new Chart(byId("trajectory"));

  constructor() {
    this.box.onclick = ({ target }) => this.select(this.spans.indexOf(target));
    this.box.onkeydown = (event) => this.move(event);
    byId("search").oninput = () => this.search();
    byId("finder").onsubmit = (event) => {
      event.preventDefault();
      this.selectNext(this.matches().map(([row]) => row));
    };
    byId("next").onclick = () => this.selectNext(this.occurrences(this.words.form[this.row]));
    byId("follow").onclick = () => this.select(this.neighbour);
    byId("to-neighbour").onclick = () => this.centre(this.neighbour);
    byId("to-word").onclick = () => this.centre(this.row);
    byId("path-csv").onclick = () => this.chart.save("csv");
  }

  /** Lay out the document of the view's corpus and model, if it is another. Say whether there is one. */
  async load() {
    const [corpus, model] = [view.get("corpus"), view.get("model")];
    const source = byId(`example-${corpus}/${model}`);
    if (source && source !== this.source) {
      const words = (this.words = JSON.parse(await unpack(source)));
      this.bounds = quantiles(words.local_id.flatMap((layers) => layers.slice(1)), SCALE.length);
      this.spans = words.form.map((form, row) => element("span", { id: `word-${words.word[row]}`, role: "option" }, form));
      this.box.replaceChildren(...this.spans.flatMap((span, row) => [words.before[row], span]), words.after);
      byId("document-id").textContent = words.id;
      byId("example-run").textContent = `${modelOf(model).title} reads it (corpus: ${corpus})`;
      this.row = this.searched = null;
    }
    this.source = source;
    byId("example").hidden = !source;
    byId("no-example").hidden = Boolean(source);
    return Boolean(source);
  }

  /** The view's word, or else the first function word. */
  choose() {
    const { word, upos } = this.words;
    const tag = data.tags.find(({ dash }) => dash === "dash").name;
    const row = [word.indexOf(parseInt(view.get("word"))), upos.indexOf(tag), 0].find((each) => each >= 0);
    view.set("word", word[row]);
    if (row !== this.row) this.reveal(row);
    this.row = row;
  }

  select(row, options) {
    if (this.spans[row]) change({ word: this.words.word[row] }, this.box, options);
  }

  selectNext(rows) {
    this.select(rows.find((row) => row > this.row) ?? rows[0]);
  }

  occurrences(form) {
    return this.words.form.flatMap((other, row) => (folded(other) === folded(form) ? [row] : []));
  }

  /** The rows of each run of words that is what the search says or, failing any, that begins so. */
  matches() {
    const { form, before } = this.words;
    const sought = folded(byId("search").value.trim());
    const [whole, begun] = [[], []];
    for (let first = 0; sought && first < form.length; first++) {
      const rows = [first];
      let text = folded(form[first]);
      for (let next = first + 1; next < form.length && text !== sought && sought.startsWith(text); next++) {
        text += folded(before[next] + form[next]);
        rows.push(next);
      }
      if (text.startsWith(sought)) (text === sought ? whole : begun).push(rows);
    }
    return whole.length ? whole : begun;
  }

  /** A search that finds nothing goes back to where it began, so "Trumpet" does not end on "Trump". */
  search() {
    if (!byId("search").value.trim()) this.searched = null;
    const from = this.searched?.at === this.row ? this.searched.from : this.row;
    this.searched = { from, at: this.matches()[0]?.[0] ?? from };
    this.select(this.searched.at, { passing: true });
  }

  reveal(row) {
    const top = this.spans[row].offsetTop;
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, top + 60 - this.box.clientHeight), top - 30);
  }

  centre(row) {
    this.box.scrollTop = this.spans[row].offsetTop - this.box.clientHeight / 2;
    this.spans[row].animate({ boxShadow: ["0 0 0 12px #ffe066", "0 0 0 0 #ffe066"] }, 900);
  }

  move(event) {
    const forward = getComputedStyle(this.box).direction === "rtl" ? -1 : 1;
    const target = {
      ArrowLeft: () => this.row - forward,
      ArrowRight: () => this.row + forward,
      ArrowUp: () => this.inNextLine(-1),
      ArrowDown: () => this.inNextLine(1),
      Enter: () => this.neighbour,
      Home: () => 0,
      End: () => this.spans.length - 1,
    }[event.key];
    if (!target || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.select(target(), { passing: event.repeat });
  }

  /** The word that is nearest to the chosen one in the line above (-1) or below (1). */
  inNextLine(direction) {
    const { offsetTop, offsetLeft, offsetHeight } = this.spans[this.row];
    const down = (span) => direction * (span.offsetTop - offsetTop);
    const far = (span) => 1000 * down(span) + Math.abs(span.offsetLeft - offsetLeft);
    const beyond = this.spans.filter((span) => down(span) > offsetHeight / 2);
    return this.spans.indexOf(beyond.sort((a, b) => far(a) - far(b))[0]);
  }

  async draw() {
    const byTag = choice("colouring", [["tag", "part of speech"], ["id", "local ID"]]) === "tag";
    const among = choice("neighbours", Object.entries(NEIGHBOURS));
    if (!(await this.load())) return;
    this.choose();
    const { words, row } = this;
    const layer = Number(view.get("layer"));
    const ranks = (state) => words[among][state][row].map((rank) => (rank < 0 ? null : rank));
    const nearest = { row: words[among].row[row], first: ranks("first"), last: ranks("last") };
    const matches = this.matches();
    const matched = new Set(matches.flat());
    this.neighbour = nearest.row[layer];
    this.spans.forEach((span, other) => {
      const id = words.local_id[other][layer];
      const roles = [other === this.neighbour && "neighbour", other === words.head[row] && "head"].filter(Boolean);
      span.style = byTag ? this.tagStyle(words.upos[other]) : this.idStyle(id);
      span.title = `${words.upos[other]}, local ID ${shown(id)}`;
      span.className = roles.join(" ");
      span.classList.toggle("match", matched.has(other));
      span.classList.toggle("outlier", Boolean(words.outlier[other]?.includes(layer)));
      span.ariaSelected = String(other === row);
      if (roles.length) span.dataset.role = roles.join(", ");
      else delete span.dataset.role;
    });
    this.box.setAttribute("aria-activedescendant", this.spans[row].id);
    byId("key").replaceChildren(...(byTag ? this.tagKey() : this.idKey()));
    byId("hits").value = byId("search").value.trim() && `(${matches.length || "none"} found)`;
    if (words.outlier.some((layers) => layers.length)) byId("key").append(element("span", { className: "outlier" }, "huge vector at this layer"));
    byId("next").disabled = this.occurrences(words.form[row]).length < 2;
    byId("to-neighbour").disabled = byId("follow").disabled = this.neighbour < 0;
    byId("rivals").textContent = RIVALS[among];
    showWord(words, row, nearest, layer, this.chart);
  }

  tagStyle(name) {
    if (!this.tags.has(name)) return "";
    const { colour, dash } = this.tags.get(name);
    const style = { solid: "solid", dash: "dashed", dot: "dotted" }[dash];
    return `background: ${translucent(colour, 0.16)}; border-bottom: 2px ${style} ${colour}`;
  }

  idStyle(id) {
    return id == null ? "" : shade(this.bounds.filter((bound) => id >= bound).length);
  }

  tagKey() {
    return [...this.tags.keys()].map((name) => element("span", { style: this.tagStyle(name) }, name));
  }

  idKey() {
    if (this.bounds[0] == null) return ["This document has too few distinct words for local ID."];
    const labels = [`under ${shown(this.bounds[0])}`, ...this.bounds.map((bound) => `${shown(bound)}+`)];
    const steps = labels.map((label, step) => element("span", { style: shade(step) }, label));
    return [...steps, "One scale for all layers."];
  }
}

/** The bounds that cut the values into so many equal parts. */
function quantiles(values, parts) {
  const sorted = Float64Array.from(values.filter((value) => value != null)).sort();
  return Array.from({ length: parts - 1 }, (_, i) => sorted[Math.floor(((i + 1) * sorted.length) / parts)]);
}

if (byId("document")) {
  const words = new Words();
  drawers.push(() => words.draw());
}
