// Everything about one word, other than its charts.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const WORD = /([\p{L}\p{M}\p{N}_]+)/u;
const MOST_LOGDICE = 14;

function fillRanking(id, rows, otherwise) {
  const cell = (text) => element("td", { class: "number" }, text);
  byId(id).replaceChildren(...rows.map(([word, share, ...numbers]) => element(
    "tr", {},
    element("th", { scope: "row", style: `--share: ${100 * share}%` }, wordLink(word)),
    ...numbers.map(cell),
  )));
  if (!rows.length) byId(id).append(element("tr", {}, element("td", { class: "hint", colspan: 3 }, otherwise)));
}

function lineItem([left, word, right, number, label], contexts = []) {
  const underlined = (part) => (contexts.includes(part.toLowerCase()) ? element("u", {}, part) : part);
  const side = (text) => element("span", {}, element("span", {}, ...text.split(WORD).map(underlined)));
  // A line may start with a word of the other direction, so most of its letters decide.
  const letters = (left + word + right).match(/\p{L}/gu) ?? [];
  const dir = 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
  return element(
    "li", {},
    element("p", { class: "line", dir }, side(left), element("mark", {}, word), side(right)),
    element("p", { class: "source hint" }, ...(label ? [isolated(label), " · "] : []), `#${number}`),
  );
}

function showChange({ change, evidence }) {
  const paragraph = (...children) => element("p", {}, ...children);
  const strong = (text) => element("b", {}, text);
  const chips = (kind) => change[kind].flatMap((word) => [" ", element("bdi", { class: `chip ${kind}` }, word)]);
  const probability = (name) => `${name} ${change[name] < 0.001 ? "< 0.001" : `= ${change[name].toFixed(3)}`}`;
  const test = change && ` Score ${change.score.toFixed(2)}, ${probability("p")}, ${probability("q")}.`;
  const parts = !change ? [paragraph("This word is in too few documents to be tested for change.")]
    : !change.gained ? [paragraph(strong("No significant difference in use."), test)]
      : [
        paragraph(strong("Its use differs between the groups."), test),
        paragraph("Typical of ", isolated(change.before), ":", ...chips("lost")),
        paragraph("Typical of ", isolated(change.after), ":", ...chips("gained")),
      ];
  byId("verdict").replaceChildren(...parts);
  byId("evidence").replaceChildren(...(evidence ?? []).flatMap((lines, side) => [
    element("h4", {}, isolated(side ? change.after : change.before), element("span", { class: "hint" }, " · lines picked to show those contexts")),
    element("ol", { class: "lines" }, ...lines.map((line) => lineItem(line, side ? change.gained : change.lost))),
  ]));
}

function showWord(entry) {
  const { word, count, neighbours, collocates, lines } = entry;
  byId("headword").replaceChildren(isolated(word));
  byId("frequency").replaceChildren(
    `${grouped(count)} ${count === 1 ? "use" : "uses"} · ${grouped((1e6 * count) / data.tokens)} per million tokens`,
  );
  fillRanking("neighbours", neighbours.map(([other, cosine]) => [other, cosine, cosine.toFixed(2)]), "The word has no vector.");
  fillRanking(
    "collocates",
    collocates.map(([other, times, score]) => [other, score / MOST_LOGDICE, grouped(times), score.toFixed(1)]),
    "No word stands near it often enough.",
  );
  if (lines) byId("lines").replaceChildren(...lines.map((line) => lineItem(line)));
  if (data.change) showChange(entry);
}
