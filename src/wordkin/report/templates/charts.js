// The map and the chart of frequencies, drawn by plotly.js.

const token = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
// plotly.js reads tags and entities in its labels.
const plain = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const CHART_OPTIONS = { displayModeBar: false, responsive: true, doubleClick: false, showTips: false };

function chartLayout(own) {
  const font = { family: token("sans"), color: token("ink"), size: 12 };
  const hoverlabel = { bgcolor: token("card"), bordercolor: token("muted"), font };
  return { font, hoverlabel, paper_bgcolor: "#0000", plot_bgcolor: "#0000", showlegend: false, ...own };
}

function drawRates(entry) {
  const chart = byId("rates"), { groups } = data.change, rates = entry.change?.rates;
  chart.hidden = !rates;
  if (!rates) return;
  const told = groups.map((group, place) => `${group}: ${grouped(rates[place])}`);
  chart.setAttribute("aria-label", `Uses per million tokens. ${told.join("; ")}`);
  const places = groups.map((_, place) => place);
  const ticks = places.filter((place) => place % Math.ceil(groups.length / 8) === 0);
  const bars = {
    type: "bar", x: places, y: rates, marker: { color: token("families").split(",")[0] },
    hovertext: told.map(plain), hoverinfo: "text",
  };
  const axis = { fixedrange: true, automargin: true, zeroline: false };
  Plotly.react(chart, [bars], chartLayout({
    margin: { l: 10, r: 10, t: 8, b: 10 },
    bargap: groups.length < 6 ? 0.6 : 0.25,
    xaxis: { ...axis, tickvals: ticks, ticktext: ticks.map((place) => plain(groups[place].slice(0, 20))) },
    yaxis: { ...axis, gridcolor: token("rule"), nticks: 4, title: { text: "uses per million", font: { size: 11 } } },
  }), CHART_OPTIONS);
}

// Returns the function that draws the map with one word picked out.
function setUpMap(open) {
  const chart = byId("map"), { words, x, y, colour, note } = data.map;
  const places = words.map((_, place) => place), texts = words.map(plain);
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `12px ${token("sans")}`;
  const widths = words.map((word) => ruler.measureText(word).width);
  const extent = (values) => {
    const low = Math.min(...values), high = Math.max(...values), margin = (high - low) * 0.05 || 1;
    return [low - margin, high + margin];
  };
  const whole = [extent(x), extent(y)];
  let view = whole, own = -1, near = [], labelled = new Map(), listening = false;

  const length = ([low, high]) => high - low;
  const zoomOf = () => length(whole[0]) / length(view[0]);
  const within = (place) => [x, y].every((at, k) => view[k][0] < at[place] && at[place] < view[k][1]);
  const at = (some) => ({ x: some.map((place) => x[place]), y: some.map((place) => y[place]), hoverinfo: "skip" });

  // As many labels as fit without touching: the picked word, its nearest, then the most frequent.
  function labels(picked) {
    const { clientWidth: width, clientHeight: height } = chart, taken = [], found = new Map();
    for (const place of new Set([...picked, ...places].filter(within))) {
      const isPicked = picked.includes(place), size = place === own ? 1.4 : 1;
      const across = (width * (x[place] - view[0][0])) / length(view[0]);
      const down = (height * (view[1][1] - y[place])) / length(view[1]);
      const w = (size * widths[place]) / 2 + (isPicked ? 3 : 7), h = 7 * size + (isPicked ? 0 : 5);
      const [dx, dy] = [w + 5 * size, 12 * size];
      const sides = isPicked
        ? { "top center": [0, -dy], "bottom center": [0, dy], "middle right": [dx, 0], "middle left": [-dx, 0] }
        : { "middle center": [0, 0] };
      for (const [side, [right, lower]] of Object.entries(sides)) {
        const box = [across + right - w, down + lower - h, across + right + w, down + lower + h];
        const inside = box[0] > 0 && box[1] > 0 && box[2] < width && box[3] < height;
        if (inside && !taken.some((o) => o[0] < box[2] && box[0] < o[2] && o[1] < box[3] && box[1] < o[3])) {
          taken.push(box);
          found.set(place, { side, centre: [across + right, down + lower], reach: (size * widths[place]) / 2 + 2 });
          break;
        }
      }
      if (isPicked) taken.push([across - 2, down - 2, across + 2, down + 2]);
    }
    return found;
  }

  function draw() {
    const picked = own < 0 ? [...near] : [own, ...near];
    labelled = labels(picked);
    picked.reverse(); // the word itself is drawn last, on top
    const others = [...labelled.keys()].filter((place) => !picked.includes(place));
    const palette = token("families").split(","), [ink, card] = [token("ink"), token("card")];
    const fills = (some) => some.map((place) => palette[colour[place] % palette.length]);
    const hidden = { visible: false };
    Plotly.react(chart, [
      {
        ...at(places), mode: "markers", hoverinfo: "text", hovertext: texts,
        marker: { color: fills(places), size: Math.min(5 + zoomOf(), 9), opacity: 0.5 },
      },
      { ...at(others), mode: "text", text: others.map((place) => texts[place]), textfont: { color: token("muted") } },
      {
        ...at(picked), mode: "markers+text",
        text: picked.map((place) => (labelled.has(place) ? texts[place] : "")),
        textposition: picked.map((place) => labelled.get(place)?.side ?? "top center"),
        textfont: { color: ink, weight: 600, size: picked.map((place) => (place === own ? 16 : 12)) },
        marker: {
          color: fills(picked), opacity: 1, size: picked.map((place) => (place === own ? 13 : 8)),
          line: { color: picked.map((place) => (place === own ? ink : card)), width: 1.5 },
        },
      },
    ], chartLayout({
      margin: { l: 0, r: 0, t: 0, b: 0 },
      // On a touch screen, a map that always followed the finger would trap the page's scrolling.
      dragmode: zoomOf() > 1.01 || matchMedia("(hover: hover)").matches ? "pan" : false,
      xaxis: { ...hidden, range: [...view[0]] },
      yaxis: { ...hidden, range: [...view[1]] },
    }), CHART_OPTIONS);
    if (listening) return;
    listening = true;
    // plotly.js would point at the nearest dot, even from within another word's label.
    chart.on("plotly_beforehover", (event) => {
      const pointNumber = labelAt(event);
      if (pointNumber !== undefined) Plotly.Fx.hover(chart, [{ curveNumber: 0, pointNumber }]);
      return pointNumber === undefined;
    });
    chart.on("plotly_click", ({ event, points }) => open(words[labelAt(event) ?? points[0].pointNumber]));
    chart.on("plotly_relayout", () => look([chart.layout.xaxis.range, chart.layout.yaxis.range]));
  }

  function labelAt({ clientX, clientY }) {
    const { left, top } = chart.getBoundingClientRect();
    const under = ([, { centre, reach }]) => Math.abs(clientX - left - centre[0]) < reach && Math.abs(clientY - top - centre[1]) < 7;
    return [...labelled].find(under)?.[0];
  }

  function look(ranges) {
    view = ranges;
    draw();
  }

  const middle = () => view.map(([low, high]) => (low + high) / 2);
  const focus = () => {
    const place = own < 0 ? near[0] : own;
    return place === undefined ? middle() : [x[place], y[place]];
  };
  const around = (centre, zoom) => whole.map(([low, high], k) => {
    const span = (high - low) / zoom, start = Math.min(Math.max(centre[k] - span / 2, low), high - span);
    return [start, start + span];
  });
  const pan = (...steps) => look(view.map((range, k) => range.map((end) => end + (steps[k] * length(range)) / 6)));
  function zoom(factor) {
    const level = Math.min(zoomOf() * factor, 64);
    look(level < 1.01 ? whole : around(zoomOf() < 1.01 ? focus() : middle(), level));
  }

  const keys = {
    "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), 0: () => look(whole),
    ArrowLeft: () => pan(-1, 0), ArrowRight: () => pan(1, 0), ArrowUp: () => pan(0, 1), ArrowDown: () => pan(0, -1),
  };
  chart.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  byId("zoom-in").addEventListener("click", keys["+"]);
  byId("zoom-out").addEventListener("click", keys["-"]);
  byId("zoom-all").addEventListener("click", keys[0]);
  byId("map-note").append(note.join(" "));

  return (entry) => {
    [own, near] = [words.indexOf(entry.word), entry.near];
    const state = own >= 0 ? "Click a word to open it; drag to move"
      : near.length ? "The word is not on the map; its nearest there are in bold" : "The word is not on the map";
    byId("map-hint").replaceChildren(state);
    look(zoomOf() < 1.01 || within(own) ? view : around(focus(), zoomOf()));
  };
}
