// The log's page, and its latest lines beside the live view.

import { get, poll, send } from "./api.js";
import { $, capital, fill, fillWithError, make, moment, reporting } from "./dom.js";

const TONES = { admitted: ".good", enrolled: ".good", refused: ".bad", alarm: ".warn", fault: ".warn" };
const RECENT = 5;
const PAGE = 100;
let wanted = PAGE;

function eventRow({ time, kind, person, detail, score, threshold }) {
  const scores = score !== null && `score ${score.toFixed(3)}, needs ${threshold?.toFixed(3)}`;
  const [title, ...rest] = [person, detail && capital(detail), scores].filter(Boolean);
  return make(
    "li.row",
    make("span.kind", make(`span.tag${TONES[kind] ?? ""}`, capital(kind))),
    make("span.text", make("bdi.title", title), rest.length && make("small", capital(rest.join(" · ")))),
    make("small.aside", moment(time)),
  );
}

const filters = () => Object.fromEntries(new FormData($("filters")));

async function refresh() {
  const asked = { ...filters(), last: wanted };
  const { events, kinds } = await get("log", asked);
  if (JSON.stringify(asked) !== JSON.stringify({ ...filters(), last: wanted })) return;
  const choice = $("filters").elements.kind;
  if (choice.length === 1) choice.append(...kinds.map((kind) => new Option(capital(kind), kind)));
  fill($("events"), events, eventRow, "No such events.");
  $("earlier").hidden = events.length < wanted;
}

async function showRecent() {
  fill($("recent"), (await get("log", { last: RECENT })).events, eventRow, "Nothing has happened yet.");
}

function showLast(count) {
  wanted = count;
  refresh().catch(fillWithError($("events")));
}

export const showLog = () => showLast(PAGE);

$("filters").onchange = showLog;
$("filters").onsubmit = (event) => event.preventDefault();
$("earlier").onclick = () => showLast(2 * wanted);
$("export").onclick = reporting(async () => {
  const href = URL.createObjectURL(await (await send("GET", "log.csv", filters())).blob());
  Object.assign(make("a"), { href, download: "palmlatch-log.csv" }).click();
  URL.revokeObjectURL(href);
});
// A filter may have to read the whole log, which is too much to repeat.
poll($("events"), 3000, () => Object.values(filters()).some(Boolean) || refresh(), fillWithError($("events")));
poll($("recent"), 1000, showRecent, fillWithError($("recent")));
