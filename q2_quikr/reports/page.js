// Draws each figure from the rows that its controls select. Users' text is only ever data:
// it reaches the page through textContent or Vega, never as markup or as part of an expression.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);
const chosen = new Map(report.controls.map((control) => [control.column, control.chosen]));
const charts = new Map();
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
  return new Intl.NumberFormat("en", options).format;
}

function tableOf(columns, rows) {
  const table = document.createElement("table");
  const head = table.createTHead().insertRow();
  const body = table.createTBody();
  const lines = rows.map(() => body.insertRow());
  for (const { field, heading, format } of columns) {
    const show = format ? numberFormat(format) : String;
    const fill = (cell, textContent) =>
      Object.assign(cell, { textContent, className: format ? "number" : "" });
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
  if (figure.key !== null) {
    const key = selectedRows(figure.key, figure.controls).map(forVega);
    spec.params = [{ name: "series", value: key.map(({ series }) => series) }];
    spec.config.range = { category: key.map(({ colour }) => colour) };
  }
  return spec;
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
    const options = { mode: "vega-lite", renderer: "svg", actions: false };
    charts.set(figure.name, await vegaEmbed(holder, specOf(figure, rows), options));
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

async function saveSvg(name) {
  const svg = new Blob([await charts.get(name).view.toSVG()], { type: "image/svg+xml" });
  const link = { href: URL.createObjectURL(svg), download: `${name}.svg` };
  Object.assign(document.createElement("a"), link).click();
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
  button?.addEventListener("click", () => saveSvg(figure.name));
  redraw(figure);
}
