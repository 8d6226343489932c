// Draws each figure from the rows that its controls select. Users' text is only ever data:
// it reaches the page through textContent or Vega, never as markup or as part of an expression.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);
const chosen = new Map(report.controls.map((control) => [control.column, control.chosen]));
const charts = new Map();
// In letters, and then in pixels.
const LONGEST_LABEL = { wide: 38, narrow: 20, menu: 32 };
const [NARROW_PAGE, NARROWEST_PLOT] = [640, 160];
const SAMPLE_MENUS = ["Sample", "Sink"];
const MOST_FOUND = 40;
let drawing = Promise.resolve();
// What was typed to find a sample. Paged figures then show its matches, from every page.
let sought = "";

const holds = (text, typed) => text.toLowerCase().includes(typed.trim().toLowerCase());
const inWords = (choices) => choices.map(({ label, value }) => `${label}: ${value}`).join("; ");

function choicesOf(figure) {
  return report.controls
    .filter(({ column }) => figure.controls.includes(column))
    .map(({ column, label, options }) =>
      column === "page" && sought
        ? { label: `${label} that match (up to ${MOST_FOUND})`, value: sought, isOpen: true }
        : { label, value: chosen.get(column), isOpen: options.length > 1 },
    );
}

// Tables are stored by column, with text as indices into the column's labels.
function selectedRows(tableNumber, controlColumns) {
  const columns = report.tables[tableNumber];
  const filters = columns
    .filter(({ name }) => controlColumns.includes(name))
    .map(({ name, labels, values }) => [values, labels.indexOf(chosen.get(name))]);
  const rows = [];
  for (let row = 0; row < columns[0].values.length; row++) {
    if (filters.every(([values, wanted]) => values[row] === wanted)) {
      const cell = ({ name, labels, values }) => [name, labels ? labels[values[row]] : values[row]];
      rows.push(Object.fromEntries(columns.map(cell)));
    }
  }
  return rows;
}

function pageOf(figure) {
  if (!sought) return selectedRows(figure.layout, figure.controls);
  const matches = selectedRows(figure.layout, ["order"]).filter(({ sample }) => holds(sample, sought));
  return [...new Map(matches.map((row) => [row.sample, row])).values()].slice(0, MOST_FOUND);
}

function rowsOf(figure) {
  const rows = selectedRows(figure.rows, figure.controls);
  if (figure.layout === null) return rows;
  const page = pageOf(figure);
  const places = new Map(page.map(({ sample, group }, position) => [sample, { group, position }]));
  return rows
    .filter((row) => places.has(row.sample))
    .map((row) => ({ ...row, ...places.get(row.sample) }))
    .sort((one, other) => one.position - other.position);
}

// Tables need just these of d3's formats: ",", ".3f" and ".1%".
function numberFormat(format) {
  const digits = Number(format.match(/\d/) ?? 0);
  const style = format.endsWith("%") ? "percent" : "decimal";
  const options = { style, minimumFractionDigits: digits, maximumFractionDigits: digits };
  // "negative" keeps the sign off a value that rounds to zero.
  return new Intl.NumberFormat("en", { ...options, signDisplay: "negative" }).format;
}

function tableOf(columns, rows) {
  const table = document.createElement("table");
  const head = table.createTHead().insertRow();
  const body = table.createTBody();
  const lines = rows.map(() => body.insertRow());
  for (const { field, heading, format } of columns) {
    const show = format ? numberFormat(format) : String;
    const kind = (text) => (format ? "number" : text.length > LONGEST_LABEL.wide ? "long" : "");
    const fill = (cell, text) => Object.assign(cell, { textContent: text, className: kind(text) });
    fill(head.appendChild(document.createElement("th")), heading);
    rows.forEach((row, line) =>
      fill(lines[line].insertCell(), row[field] === null ? "–" : show(row[field])),
    );
  }
  return table;
}

// Vega groups rows in plain objects, where a name such as "constructor" is already taken. It does
// not draw a final space.
function forVega(row) {
  const free = (value) => (value in Object.prototype ? `${value} ` : value);
  return Object.fromEntries(Object.entries(row).map(([field, value]) => [field, free(value)]));
}

function specOf(figure, rows) {
  const spec = structuredClone(figure.chart);
  spec.datasets = { ...spec.datasets, rows: rows.map(forVega) };
  const texts = spec.datasets.rows.flatMap(Object.values).filter((v) => typeof v === "string");
  spec.params = [...(spec.params ?? []), { name: "texts", value: [...new Set(texts)] }];
  if (figure.key !== null) {
    const key = selectedRows(figure.key, figure.controls).map(forVega);
    spec.params.push({ name: "series", value: key.map(({ series }) => series) });
    spec.config.range = { category: key.map(({ colour }) => colour) };
  }
  return spec;
}

// A chart and every chart inside it.
function viewsOf(view) {
  const inner = [view.spec, view.layer, view.hconcat, view.vconcat].flat().filter(Boolean);
  return [view, ...inner.flatMap(viewsOf)];
}

function embed(holder, spec, isNarrow = false) {
  if (isNarrow) {
    Object.assign(spec.config.legend, { orient: "bottom", direction: "vertical" });
    for (const axis of viewsOf(spec).map((view) => view.encoding?.x?.axis ?? {})) {
      if (axis.labelAngle === 0 || axis.labelOverlap === false) axis.labelAngle = -45;
    }
  }
  const patch = (chart) => withShortLabels(chart, LONGEST_LABEL[isNarrow ? "narrow" : "wide"]);
  const options = { mode: "vega-lite", renderer: "svg", actions: false, patch };
  return vegaEmbed(holder, spec, { ...options, expressionFunctions: { shortLabel } });
}

// Only a drawn chart shows how wide its labels are, so one that overflows is drawn again, narrower.
async function embedWithin(room, holder, spec) {
  const isNarrow = room < NARROW_PAGE;
  const chart = await embed(holder, structuredClone(spec), isNarrow);
  const excess = holder.querySelector("svg").getAttribute("width") - room;
  const plots = viewsOf(spec).filter(({ width }) => width > NARROWEST_PLOT);
  if (excess <= 0 || plots.length === 0) return chart;
  plots.forEach((plot) => (plot.width = Math.max(NARROWEST_PLOT, plot.width - excess)));
  chart.finalize();
  return embed(holder, spec, isNarrow);
}

async function draw(figure, section) {
  const holder = document.createElement("div");
  const rows = rowsOf(figure);
  charts.get(figure.name)?.finalize();
  charts.delete(figure.name);
  if (rows.length === 0) {
    const noMatch = figure.layout !== null && pageOf(figure).length === 0;
    holder.textContent = noMatch ? "No name holds what you typed." : figure.if_empty;
  } else if (figure.chart === null) {
    holder.append(tableOf(figure.columns, rows));
  } else {
    // A frame that is not yet shown has no width.
    const room = section.clientWidth || Infinity;
    const chart = await embedWithin(room, holder, specOf(figure, rows));
    chart.view.addEventListener("click", (_, item) => item && pick(item, section));
    charts.set(figure.name, chart);
  }
  for (const button of section.querySelectorAll("button")) button.disabled = rows.length === 0;
  const made = choicesOf(figure).filter(({ isOpen }) => isOpen);
  section.querySelector(".choice").textContent = inWords(made);
  const frame = section.querySelector(".figure");
  frame.replaceChildren(holder);
  const ways = [
    frame.scrollWidth > frame.clientWidth + 1 && "sideways",
    frame.scrollHeight > frame.clientHeight + 1 && "down",
  ].filter(Boolean);
  section.querySelector(".more").textContent = ways.length ? `Scroll ${ways.join(" and ")} for more.` : "";
}

// One at a time, so that a slow drawing cannot replace a later one.
function redraw(figure) {
  const section = document.getElementById(figure.name);
  const frame = section.querySelector(".figure");
  frame.ariaBusy = "true";
  drawing = drawing
    .then(() => draw(figure, section))
    .catch((error) => {
      frame.textContent = `This figure could not be drawn: ${error.message}`;
      console.error(error);
    })
    .then(() => (frame.ariaBusy = "false"));
}

function choose(column, value) {
  chosen.set(column, value);
  for (const menu of document.querySelectorAll(`select[name="${column}"]`)) fill(menu);
  report.figures.filter((figure) => figure.controls.includes(column)).forEach(redraw);
}

// A menu lists the options that hold what was typed beside it, and always the chosen one.
function fill(menu) {
  const { options } = report.controls.find(({ column }) => column === menu.name);
  const typed = menu.closest(".control").querySelector("input")?.value ?? "";
  const value = chosen.get(menu.name);
  const labels = shortLabels(options, LONGEST_LABEL.menu);
  const listed = options.filter((text) => text === value || holds(text, typed));
  menu.replaceChildren(...listed.map((text) => new Option(labels.get(text) ?? text, text)));
  menu.value = value;
}

function chooseTyped(box, menu) {
  const { options } = report.controls.find(({ column }) => column === menu.name);
  const matches = options.filter((text) => holds(text, box.value));
  const match = matches.find((text) => text.length === box.value.trim().length) ?? matches[0];
  box.ariaInvalid = String(match === undefined);
  choose(menu.name, (box.value.trim() && match) || chosen.get(menu.name));
}

// A finger cannot hover, so a click on a mark prints its tooltip. A sample's mark also opens it in
// the figure of one sample.
function pick({ datum, tooltip }, section) {
  const sample = datum?.sample?.trimEnd();
  const details = Object.entries(tooltip ?? {})
    .map(([label, value]) => ({ label, value }))
    .filter(({ value }) => value !== "null");
  const line = section.querySelector(".picked");
  line.textContent = inWords(details) || sample || "";
  const control = report.controls.find(
    ({ label, options }) => SAMPLE_MENUS.includes(label) && options.includes(sample),
  );
  const own = control && report.figures.find(({ controls }) => controls.includes(control.column));
  if (!own || own.name === section.id) return;
  choose(control.column, sample);
  const link = Object.assign(document.createElement("a"), { href: `#${own.name}` });
  link.textContent = own.title;
  line.append(". See ", link);
}

// A page opened from disk may not fetch, and there its links work as they are.
if (location.protocol !== "file:") {
  for (const link of document.querySelectorAll("a[download]")) {
    link.addEventListener("click", saveLinked);
  }
}
for (const menu of document.querySelectorAll("select")) {
  fill(menu);
  menu.addEventListener("change", () => choose(menu.name, menu.value));
  const box = menu.closest(".control").querySelector("input");
  box?.addEventListener("input", () => chooseTyped(box, menu));
}
const finders = document.querySelectorAll("input.finder");
for (const box of finders) {
  box.addEventListener("input", () => {
    sought = box.value.trim();
    finders.forEach((twin) => twin === box || (twin.value = box.value));
    report.figures.filter(({ layout }) => layout !== null).forEach(redraw);
  });
}
let [drawnWidth, resizing] = [innerWidth, 0];
addEventListener("resize", () => {
  // A phone's address bar changes the height at every scroll.
  if (innerWidth === drawnWidth) return;
  drawnWidth = innerWidth;
  clearTimeout(resizing);
  resizing = setTimeout(() => report.figures.forEach(redraw), 150);
});
for (const figure of report.figures) {
  const section = document.getElementById(figure.name);
  section.querySelector(".svg")?.addEventListener("click", () => saveSvg(figure));
  section.querySelector(".shown")?.addEventListener("click", () => saveShown(figure));
  redraw(figure);
}
