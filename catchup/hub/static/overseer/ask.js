import { api } from "../base/api.js";
import { shortcut } from "../base/keys.js";

const box = document.getElementById("ask-box");
const dialog = document.getElementById("overseer");
const list = dialog.querySelector(".exchanges");
let asking = null;
let earlier = null;

function card(question) {
  const article = document.getElementById("exchange").content.firstElementChild.cloneNode(true);
  article.querySelector("h3").textContent = question;
  return article;
}

function fill(article, { answer, sources = [], model, withheldSessions }) {
  article.querySelector(".answer").textContent = answer;
  for (const { number, title, url } of sources) {
    const link = Object.assign(document.createElement("a"), { href: url, textContent: `[${number}] ${title}` });
    article.querySelector(".sources").appendChild(document.createElement("li")).append(link);
  }
  const remarks = [
    model && `Written by ${model}.`,
    model && !sources.length && "It named no source.",
    withheldSessions && `Sessions left out, as they do not go to this model: ${withheldSessions}.`,
  ];
  article.querySelector(".help").textContent = remarks.filter(Boolean).join(" ");
  return article;
}

async function showEarlier() {
  const { events } = await api("GET", "/api/system-events?eventType=convo_turn&limit=5");
  const exchanges = events.map((event) => JSON.parse(event.payloadJson));
  list.append(...exchanges.map((exchange) => fill(card(exchange.question), exchange)));
}

async function ask(question) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const article = card(question);
  const answer = article.querySelector(".answer");
  answer.textContent = "Looking through your sessions…";
  article.ariaBusy = "true";
  list.prepend(article);
  try {
    await earlier;
    fill(article, await api("POST", "/api/overseer/converse", { question }, { signal }));
  } catch (error) {
    answer.textContent = signal.aborted ? "Stopped before it answered." : error.message;
    answer.classList.add("notice", ...(signal.aborted ? [] : ["error"]));
  }
  article.ariaBusy = "false";
}

for (const form of [box, dialog.querySelector("form")]) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const question = form.elements.question.value.trim();
    form.reset();
    if (!dialog.open) dialog.showModal();
    // Earlier answers are a convenience: if they cannot be loaded, the next opening tries again.
    earlier ??= showEarlier().catch(() => (earlier = null));
    if (question) ask(question);
  });
}
dialog.addEventListener("close", () => asking?.abort());
shortcut("a", "Ask the overseer", () => box.elements.question.focus());
