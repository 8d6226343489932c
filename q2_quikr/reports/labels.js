// Long labels, shortened so that no two of one chart read the same.
"use strict";

// Each way of cutting a text to about `limit` letters, the most readable first.
function cuts(text, rivals, limit) {
  const third = Math.floor(limit / 3);
  const nearest = Math.max(0, ...rivals.map((rival) => sharedStart(text, rival)));
  const from = Math.max(third, nearest - Math.floor(third / 2));
  const rest = text.slice(from);
  const around = rest.length > 2 * third ? `${rest.slice(0, 2 * third)}…` : rest;
  return [
    `${text.slice(0, limit - third - 1)}…${text.slice(-third)}`,
    `${text.slice(0, third)}…${around}`,
    text,
  ];
}

function sharedStart(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

// Returns a map from each long text to its label. Texts that collide all take their next cut.
function shortLabels(texts, limit) {
  const labels = new Map();
  let open = [[...new Set(texts)].filter((text) => text.length > limit)];
  for (let attempt = 0; open.length > 0; attempt++) {
    const takers = new Map();
    for (const group of open) {
      for (const text of group) {
        const rivals = attempt === 1 ? group.filter((rival) => rival !== text) : [];
        const label = cuts(text, rivals, limit)[attempt];
        labels.set(text, label);
        takers.set(label, [...(takers.get(label) ?? []), text]);
      }
    }
    open = [...takers.values()].filter((group) => group.length > 1);
  }
  return labels;
}

// A chart calls this for each label, with the same list of its fellows.
const labelsOfList = new WeakMap();
function shortLabel(text, fellows, limit) {
  if (typeof text !== "string" || text.length <= limit) return text;
  if (!labelsOfList.has(fellows)) labelsOfList.set(fellows, shortLabels(fellows.map(String), limit));
  return labelsOfList.get(fellows).get(text) ?? text;
}

// Vega would cut each label at a width, whatever that hides. This rewrites a compiled chart so
// that its axes, legends, facet headers and limited text marks call shortLabel instead.
function withShortLabels(chart, limit) {
  const call = (text, fellows) => ({ signal: `shortLabel(${text}, ${fellows}, ${limit})` });
  for (const guide of [...(chart.axes ?? []), ...(chart.legends ?? [])]) {
    const update = (((guide.encode ??= {}).labels ??= {}).update ??= {});
    const scale = guide.scale ?? guide.fill ?? guide.stroke ?? guide.shape;
    if (scale) update.text ??= call("datum.label", `domain(${JSON.stringify(scale)})`);
    guide.labelLimit = 0;
  }
  for (const mark of chart.marks ?? []) {
    const update = mark.encode?.update;
    if (mark.title?.text?.signal) {
      Object.assign(mark.title, { text: call(mark.title.text.signal, "texts"), limit: 0 });
    } else if (update?.limit && update.text?.signal) {
      Object.assign(update, { text: call(update.text.signal, "texts"), limit: { value: 0 } });
    }
    withShortLabels(mark, limit);
  }
  return chart;
}
