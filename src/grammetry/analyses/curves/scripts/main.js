// Unpacks the library and the data, and keeps the curves and the words at one model and layer.

document.head.append(element("script", { text: await unpack(byId("plotly-data")) }));
const data = JSON.parse(await unpack(byId("curve-data")));

const view = { layer: null, depth: null, chooseLayer };
const sliders = document.querySelectorAll(".layer input");
const curves = new Curves(data, view);
const words = byId("document") && new Words(data.tags, view);

function setLayer(layer) {
  view.layer = Math.min(layer, view.depth);
  for (const slider of sliders) Object.assign(slider, { max: view.depth, value: view.layer });
  for (const label of document.querySelectorAll(".layer b")) label.textContent = view.layer;
}

function chooseLayer(layer) {
  setLayer(layer);
  curves.draw();
  words?.draw();
}

async function chooseRun() {
  view.depth = data.models.find(({ key }) => key === byId("model").value).depth;
  setLayer(view.layer ?? Math.ceil(view.depth / 2));
  curves.choose();
  await words?.choose();
}

offer(byId("model"), data.models.map(({ key, title }) => [key, title]));
offer(byId("corpus"), data.corpora.map((name) => [name]));
for (const id of ["model", "corpus"]) byId(id).addEventListener("change", chooseRun);
for (const slider of sliders) slider.addEventListener("input", () => chooseLayer(slider.valueAsNumber));

byId("waiting").hidden = true;
document.querySelector(".interactive").hidden = false;
await chooseRun();
document.body.dataset.ready = "";
