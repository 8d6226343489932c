// Draws each figure from the rows that its controls select. Users' text is only ever data:
// it reaches the page through textContent or Vega, never as markup or as part of an expression.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);
const chosen = new Map(report.controls.map((control) => [control.column, control.chosen]));
const charts = new Map();
// In letters, and then in pixels.
const LONGEST_LABEL = { wide: 38, narrow: 20 };
const [NARROW_PAGE, NARROWEST_PLOT] = [640, 160];
let drawing = Promise.resolve();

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

function rowsOf(figure) {
  const rows = selectedRows(figure.rows, figure.controls);
  if (figure.layout === null) return rows;
  const page = selectedRows(figure.layout, figure.controls);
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
    holder.textContent = figure.if_empty;
  } else if (figure.chart === null) {
    holder.append(tableOf(figure.columns, rows));
  } else {
    // A frame that is not yet shown has no width.
    const room = section.clientWidth || Infinity;
    charts.set(figure.name, await embedWithin(room, holder, specOf(figure, rows)));
  }
  section.querySelector("button")?.toggleAttribute("disabled", rows.length === 0);
  section.querySelector(".figure").replaceChildren(holder);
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

function save(blob, download) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download }).click();
}

// A saved chart leaves the page behind, so it takes along its title, choices and caption.
async function saveSvg(figure) {
  const choices = report.controls
    .filter(({ column }) => figure.controls.includes(column))
    .map(({ column, label }) => `${label}: ${chosen.get(column)}`);
  const wrapped = (text) => (text.match(/\S.{0,95}(?=\s|$)|\S+/g) ?? []).map((line) => line.trim());
  const subtitle = [choices.join("; "), figure.caption].flatMap(wrapped);
  const title = { text: figure.title, subtitle, anchor: "start", fontSize: 16, offset: 12 };
  const spec = { ...specOf(figure, rowsOf(figure)), title, background: "white" };
  const chart = await embed(document.createElement("div"), spec);
  save(new Blob([await chart.view.toSVG()], { type: "image/svg+xml" }), `${figure.name}.svg`);
  chart.finalize();
}

// view.qiime2.org serves a report from a service worker, which a download link would bypass.
async function saveLinked(event) {
  event.preventDefault();
  const link = event.currentTarget;
  const response = await fetch(link.href);
  if (!response.ok) return location.assign(link.href);
  save(await response.blob(), decodeURIComponent(link.getAttribute("href")));
}

// A page opened from disk may not fetch, and there its links work as they are.
if (location.protocol !== "file:") {
  for (const link of document.querySelectorAll("a[download]")) {
    link.addEventListener("click", saveLinked);
  }
}
for (const { column, options } of report.controls) {
  const menus = document.querySelectorAll(`select[name="${column}"]`);
  for (const menu of menus) {
    for (const text of options) menu.add(new Option(text, text, false, text === chosen.get(column)));
    menu.addEventListener("change", () => {
      chosen.set(column, menu.value);
      menus.forEach((twin) => (twin.value = menu.value));
      report.figures.filter((figure) => figure.controls.includes(column)).forEach(redraw);
    });
  }
}
for (const figure of report.figures) {
  const button = document.getElementById(figure.name).querySelector("button");
  button?.addEventListener("click", () => saveSvg(figure));
  redraw(figure);
}
