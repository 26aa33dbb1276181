"use strict";

const form = document.getElementById("filters");
const texts = new Map();

function textOf(card) {
  if (!texts.has(card)) texts.set(card, card.textContent.toLowerCase());
  return texts.get(card);
}

function filter() {
  const fields = form.elements;
  const words = fields.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = ["effect", "kind", "environment"].filter((name) => fields[name].value);
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== fields.view.value;
  const cards = document.querySelectorAll(`#${fields.view.value} > .card`);
  let shown = 0;
  for (const card of cards) {
    const fits = chosen.every((name) => card.dataset[name].split(" ").includes(fields[name].value));
    card.hidden = !(fits && words.every((word) => textOf(card).includes(word)));
    shown += !card.hidden;
  }
  fields.shown.value = `${shown} of ${cards.length}`;
}

if (form) {
  form.addEventListener("input", filter);
  form.addEventListener("change", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  filter();
}
