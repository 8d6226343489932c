// Saving what a figure shows. page.js supplies the figures, their rows and the reader's choices.
"use strict";

function save(blob, download) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download }).click();
}

// Each choice gives another name. A long one keeps its end, where names tend to differ.
function fileName(figure, extension) {
  const parts = choicesOf(figure).map(({ value }) => withoutMiddle(value, 60));
  return `${[report.stem, figure.name, ...parts].join("_").replace(/[^\p{L}\p{N}_.]+/gu, "-")}.${extension}`;
}

// A saved chart leaves the page behind, so it takes along its title, choices and caption.
async function saveSvg(figure) {
  const wrapped = (text) => (text.match(/\S.{0,95}(?=\s|$)|\S+/g) ?? []).map((line) => line.trim());
  const subtitle = [inWords(choicesOf(figure)), figure.caption].flatMap(wrapped);
  const title = { text: figure.title, subtitle, anchor: "start", fontSize: 16, offset: 12 };
  const spec = { ...specOf(figure, rowsOf(figure)), title, background: "white" };
  const chart = await embed(document.createElement("div"), spec);
  save(new Blob([await chart.view.toSVG()], { type: "image/svg+xml" }), fileName(figure, "svg"));
  chart.finalize();
}

// As in write_tsv, an apostrophe keeps a spreadsheet from running a name.
function tsvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveShown(figure) {
  const rows = rowsOf(figure);
  const isData = (field) => !["slot", "position"].includes(field) && rows.some((row) => row[field] !== "");
  const columns = figure.columns ?? Object.keys(rows[0]).filter(isData).map((field) => ({ field }));
  const lines = [
    columns.map(({ field, heading }) => heading ?? field),
    ...rows.map((row) => columns.map(({ field }) => row[field])),
  ];
  const text = lines.map((cells) => `${cells.map(tsvCell).join("\t")}\n`).join("");
  save(new Blob([text], { type: "text/tab-separated-values" }), fileName(figure, "tsv"));
}

// view.qiime2.org serves a report from a service worker, which a download link would bypass.
async function saveLinked(event) {
  event.preventDefault();
  const link = event.currentTarget;
  const response = await fetch(link.href);
  if (!response.ok) return location.assign(link.href);
  save(await response.blob(), link.download);
}
