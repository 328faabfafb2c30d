// The search box: a combobox that ignores letter case and accents.

function setUpSearch(open) {
  const MOST_MATCHES = 8;
  const query = byId("query"), list = byId("matches"), noMatch = byId("no-match");
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/’/g, "'").toLowerCase();
  const keys = byFrequency.map((entry) => fold(entry.word));
  let matches = [], active = 0;

  function find(typed) {
    const key = fold(typed), spelled = typed.normalize();
    const passing = (test) => byFrequency.filter((_, place) => test(keys[place]));
    const found = new Set([
      entries.get(spelled),
      entries.get(spelled.toLowerCase()),
      ...passing((other) => other === key),
      ...passing((other) => other.startsWith(key)),
      ...passing((other) => other.includes(key)),
    ]);
    return [...found].filter(Boolean).slice(0, MOST_MATCHES);
  }

  function offer(found, place = 0) {
    [matches, active] = [found, place];
    list.replaceChildren(...matches.map((entry, row) => element(
      "li", { id: `match-${row}`, role: "option", "aria-selected": row === active },
      isolated(entry.word), element("span", { class: "hint" }, grouped(entry.count)),
    )));
    list.hidden = !matches.length;
    noMatch.replaceChildren();
    query.setAttribute("aria-expanded", !list.hidden);
    query.setAttribute("aria-activedescendant", list.hidden ? "" : `match-${active}`);
  }

  function search() {
    const typed = query.value.trim();
    offer(typed ? find(typed) : []);
    if (typed && !matches.length) {
      noMatch.append("“", isolated(typed), `” is not among this page’s ${grouped(entries.size)} words.`);
    }
  }

  function choose(place) {
    const { word } = matches[place];
    query.value = "";
    offer([]);
    open(word);
  }

  query.addEventListener("input", search);
  query.addEventListener("focus", search);
  query.addEventListener("blur", () => offer([]));
  query.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") offer([]);
    if (!step) return;
    event.preventDefault();
    if (matches.length) offer(matches, (active + step + matches.length) % matches.length);
    else search();
  });
  // A click would come too late: the box loses the focus first, and the list closes.
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    const place = [...list.children].indexOf(event.target.closest("li"));
    if (place >= 0) choose(place);
  });
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    if (matches.length) choose(active);
    else search();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === query || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    query.focus();
  });
}
