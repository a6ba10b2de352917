// The doctor's checks, and the reader's models.

import { get, send } from "./api.js";
import { $, capital, fill, fillWithError, make, moment, span, withCode } from "./dom.js";

const RESULTS = { failed: ".bad", warning: ".warn", ok: ".good", skipped: "" };

// `status` is null while the reader does not answer.
export function showFacts(status) {
  const facts = status && [
    ["Running for", span(status.health.uptime_s)],
    ["Enrolled palms", String(status.health.palms ?? "–")],
    ["Model in use", status.health.model ?? "–"],
    ["Reader's clock", moment(status.now)],
  ];
  fill($("facts"), facts ?? [], ([name, value]) => make("div.card.padded", make("dt", name), make("dd", value)));
}

function checkRow({ check, result, detail, remedy }) {
  return make(
    "li.row",
    make("span.kind", make(`span.tag${RESULTS[result]}`, result === "ok" ? "OK" : capital(result))),
    make("span.text", make("span.title", check === "strict_gpiod" ? check : capital(check), make("small", ...withCode(detail))), remedy && make("small.remedy", ...withCode(`${capital(remedy)}.`))),
  );
}

function modelRow({ id, active, built_in, version, signer, installed_at }) {
  const origin = built_in ? "Built in" : `Version ${version}, signed by key ${signer}`;
  return make(
    "li.row",
    make("span.kind", active ? make("span.tag.good", "Active") : make("span.tag", "Fallback")),
    make("span.text", make("span.title", id), make("small", origin)),
    installed_at && make("small.aside", moment(installed_at)),
  );
}

async function examine() {
  const { checks } = await (await send("POST", "doctor")).json();
  const order = Object.keys(RESULTS);
  fill($("checks"), checks.sort((a, b) => order.indexOf(a.result) - order.indexOf(b.result)), checkRow);
}

export async function showHealth() {
  if ($("examine").disabled) return;
  $("examine").disabled = true;
  fill($("checks"), [], checkRow, "Checking…");
  await get("models").then(({ models }) => fill($("models"), models, modelRow), fillWithError($("models")));
  await examine().catch(fillWithError($("checks")));
  $("examine").disabled = false;
}

$("examine").onclick = showHealth;
