// The address holds the word, so links, the back button and bookmarks all work.

{
  const samples = data.samples.filter((word) => entries.has(word));
  const addressed = () => entries.get(new URLSearchParams(location.hash.slice(1)).get("word"));
  const opening = entries.get(samples[0]) ?? byFrequency[0];
  let current = addressed() ?? opening, drawCharts = () => {};

  function show(entry) {
    current = entry;
    showWord(entry);
    drawCharts();
  }

  function reveal() {
    const headword = byId("headword"), { top } = headword.getBoundingClientRect();
    headword.focus({ preventScroll: true });
    if (top < 60 || top > innerHeight - 100) byId("word").scrollIntoView();
  }

  function open(word) {
    if (!entries.has(word)) return;
    if (addressed()?.word === word) reveal();
    else location.hash = addressOf(word);
  }

  byId("samples").append(...samples.map(wordLink));
  setUpSearch(open);
  show(current);
  addEventListener("hashchange", () => {
    if (location.hash && !addressed()) return;
    show(addressed() ?? opening);
    reveal();
  });
  // A link to the word that is already open changes no address.
  document.addEventListener("click", ({ target }) => {
    if (addressed() && target.closest("a")?.hash === location.hash) reveal();
  });
  // The chart library comes last in the file, so that the rest is there to read while it loads.
  addEventListener("DOMContentLoaded", () => {
    const drawMap = setUpMap(open);
    drawCharts = () => {
      drawMap(current);
      if (data.change) drawRates(current);
    };
    drawCharts();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
  });
}
