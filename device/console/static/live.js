// The camera's view, with gauges and advice, and the reader's answer to the hand in it.

import { get, poll } from "./api.js";
import { $, capital, fill, make, write } from "./dom.js";

const GAUGES = ["distance", "focus", "exposure", "flicker"];
const ANSWER_TONES = { admitted: "good", refused: "bad", unusable: "warn" };
const ANSWER_LINGERS_MS = 3000;

let answer = null;
let answerEnds = 0;
let readerAdvice = null;

export function followDecisions(door, notices) {
  const decision = notices.findLast((notice) => notice.kind in ANSWER_TONES);
  if (decision) [answer, answerEnds] = [decision, Date.now() + ANSWER_LINGERS_MS];
  else if (door.advice || door.enrolment || (!door.hand && Date.now() > answerEnds)) answer = null;
  readerAdvice = door.advice;
}

function caption(view) {
  if (answer) {
    const { kind, person, reason } = answer;
    return [`${kind}: ${[person, reason].filter(Boolean).join(", ")}`, ANSWER_TONES[kind]];
  }
  const advice = readerAdvice ?? view.unusable ?? view.gauges.find((gauge) => gauge.advice)?.advice;
  if (advice) return [advice, "warn"];
  return view.roi ? ["palm in view", "good"] : ["hold an open palm over the reader", ""];
}

function gaugeRow(name, gauge) {
  const track = make("div.track");
  if (gauge) {
    const percent = (value) => `${Math.min(100, Math.max(0, (100 * value) / gauge.scale))}%`;
    const [zone, needle] = [make("span.zone"), make("span.needle")];
    Object.assign(zone.style, { left: percent(gauge.good[0]), width: percent(gauge.good[1] - gauge.good[0]) });
    needle.style.left = percent(gauge.value);
    track.append(zone, needle);
  }
  return make(gauge?.advice ? "div.gauge.warn" : "div.gauge.good", make("b", capital(name)), track, make("span", gauge?.reading ?? "–"));
}

function show(view, [text, tone]) {
  for (const picture of ["frame", "roi", "veins"]) {
    $(picture).hidden = !view[picture];
    if (view[picture]) $(picture).src = view[picture];
  }
  $("guide").hidden = tone !== "";
  $("live-mark").hidden = !view.frame;
  write($("caption"), capital(text));
  $("caption").className = `dotted ${tone}`;
  $("gauges").replaceChildren(...GAUGES.map((name) => gaugeRow(name, view.gauges.find((gauge) => gauge.name === name))));
  const advice = view.gauges.filter((gauge) => gauge.advice).map(({ name, advice }) => `${capital(name)}: ${advice}.`);
  fill($("advice"), advice, (line) => make("li", line));
}

const showNothing = (text, tone) => show({ gauges: [] }, [text, tone]);

async function refresh() {
  const view = await get("view");
  show(view, caption(view));
}

showNothing("waiting for the camera", "");
poll($("live"), 100, refresh, () => showNothing("no picture from the reader", "bad"));
