// The page's data, and the one way that elements are made: a string is always text, never markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const entries = new Map(JSON.parse(byId("entries").textContent).map((one) => [one.word, one]));
const byFrequency = [...entries.values()].sort((a, b) => b.count - a.count);

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const isolated = (text) => element("bdi", {}, text);
const grouped = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });
const addressOf = (word) => `#${new URLSearchParams({ word })}`;

function wordLink(word) {
  return entries.has(word)
    ? element("a", { href: addressOf(word) }, isolated(word))
    : element("span", { class: "absent", title: "Not among this page’s words" }, isolated(word));
}
