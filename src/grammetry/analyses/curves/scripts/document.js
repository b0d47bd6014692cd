// The sample document: its words, their colours, and the choice of one by mouse or keyboard.

// ColorBrewer's YlGnBu, from low local ID to high. The last two need white text.
const SCALE = ["#ffffd9", "#edf8b1", "#c7e9b4", "#7fcdbb", "#41b6c4", "#225ea8", "#0c2c84"];
const shade = (step) => `background: ${SCALE[step]}; color: ${step >= 5 ? "#fff" : "#1d232a"}`;

class Words {
  constructor(tags, view) {
    this.tags = new Map(tags.map((tag) => [tag.name, tag]));
    this.view = view;
    this.box = byId("document");
    this.box.addEventListener("click", ({ target }) => this.select(this.spans.indexOf(target)));
    this.box.addEventListener("keydown", (event) => this.move(event));
    for (const id of ["colouring", "neighbours"]) byId(id).addEventListener("change", () => this.draw());
  }

  /** Show the chosen corpus and model's document, at the same word if it is the same one. */
  async choose() {
    const [corpus, model] = [byId("corpus").value, byId("model").selectedOptions[0]];
    const source = (this.source = byId(`example-${corpus}/${model.value}`));
    const before = this.words;
    this.ready = false;
    const words = source && JSON.parse(await unpack(source));
    if (source !== this.source) return;
    byId("example").hidden = !words;
    byId("no-example").hidden = Boolean(words);
    if (!words) return;

    const same = before?.id === words.id ? words.word.indexOf(before.word[this.row]) : -1;
    const functionTag = [...this.tags.values()].find(({ dash }) => dash === "dash");
    const first = words.upos.indexOf(functionTag.name);
    Object.assign(this, { words, row: Math.max(same >= 0 ? same : first, 0), ready: true });
    this.bounds = quantiles(words.local_id.flatMap((layers) => layers.slice(1)), SCALE.length);
    this.spans = words.form.map((form, row) =>
      element("span", { id: `word-${words.word[row]}`, role: "option" }, form),
    );
    this.box.replaceChildren(...this.spans.flatMap((span, row) => [words.before[row], span]), words.after);
    byId("document-id").textContent = words.id;
    byId("example-run").textContent = `${model.text} reads it (corpus: ${corpus})`;
    this.select(this.row);
  }

  select(row) {
    if (!this.spans[row]) return;
    this.row = row;
    this.draw();
    const top = this.spans[row].offsetTop;
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, top + 60 - this.box.clientHeight), top - 30);
  }

  move(event) {
    const forward = getComputedStyle(this.box).direction === "rtl" ? -1 : 1;
    const target = {
      ArrowLeft: () => this.row - forward,
      ArrowRight: () => this.row + forward,
      ArrowUp: () => this.inNextLine(-1),
      ArrowDown: () => this.inNextLine(1),
      Home: () => 0,
      End: () => this.spans.length - 1,
    }[event.key];
    if (!target || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.select(target());
  }

  /** The word that is nearest to the chosen one in the line above (-1) or below (1). */
  inNextLine(direction) {
    const { offsetTop, offsetLeft, offsetHeight } = this.spans[this.row];
    const down = (span) => direction * (span.offsetTop - offsetTop);
    const far = (span) => 1000 * down(span) + Math.abs(span.offsetLeft - offsetLeft);
    const beyond = this.spans.filter((span) => down(span) > offsetHeight / 2);
    return this.spans.indexOf(beyond.sort((a, b) => far(a) - far(b))[0]);
  }

  draw() {
    if (!this.ready) return;
    const { words, row } = this;
    const neighbours = words[byId("neighbours").value][row];
    const byTag = byId("colouring").value === "tag";
    this.spans.forEach((span, other) => {
      const id = words.local_id[other][this.view.layer];
      const roles = [other === neighbours[this.view.layer] && "neighbour", other === words.head[row] && "head"]
        .filter(Boolean);
      span.style = byTag ? this.tagStyle(words.upos[other]) : this.idStyle(id);
      span.title = `${words.upos[other]}, local ID ${shown(id)}`;
      span.className = roles.join(" ");
      span.ariaSelected = String(other === row);
      if (roles.length) span.dataset.role = roles.join(", ");
      else delete span.dataset.role;
    });
    this.box.setAttribute("aria-activedescendant", this.spans[row].id);
    byId("key").replaceChildren(...(byTag ? this.tagKey() : this.idKey()));
    showWord(words, row, neighbours, this.view);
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
