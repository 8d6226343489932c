// Long labels, shortened so that no two of one chart read the same.
"use strict";

function withoutMiddle(text, limit) {
  const tail = Math.floor(limit / 3);
  return text.length <= limit ? text : `${text.slice(0, limit - tail - 1)}…${text.slice(-tail)}`;
}

// How many letters all the texts share at their start or, backward, at their end.
function sharedLetters(texts, backward) {
  const letter = (text, place) => text.at(backward ? -1 - place : place);
  const isShared = (place) => texts.every((text) => letter(text, place) === letter(texts[0], place));
  let length = 0;
  while (length < texts[0].length && isShared(length)) length++;
  return length;
}

// For texts with the same ends: less of those, and the stretch in which they differ.
function aroundDifferences(texts, limit) {
  const end = Math.floor(limit / 4);
  const from = Math.max(end, sharedLetters(texts, false) - end);
  const after = Math.max(end, sharedLetters(texts, true));
  return texts.map((text) => {
    const middle = withoutMiddle(text.slice(from, text.length - after), 2 * end + 2);
    return `${text.slice(0, end)}…${middle}…${text.slice(-end)}`;
  });
}

// Returns a map from each long text to its label. Texts whose labels collide take the next cut.
function shortLabels(texts, limit) {
  const cuts = [
    (group) => group.map((text) => withoutMiddle(text, limit)),
    (group) => aroundDifferences(group, limit),
    (group) => group,
  ];
  const labels = new Map();
  let open = [[...new Set(texts)].filter((text) => text.length > limit)];
  for (const cut of cuts) {
    for (const group of open) cut(group).forEach((label, i) => labels.set(group[i], label));
    const takers = new Map([...labels.values()].map((label) => [label, []]));
    labels.forEach((label, text) => takers.get(label).push(text));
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
