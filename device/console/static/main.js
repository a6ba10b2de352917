// Signs in, switches pages, and hands each new status to those that show it.

import { get, poll } from "./api.js";
import { $, capital, fill, make, withCode, write } from "./dom.js";
import { showLock } from "./lock.js";
import { followDecisions } from "./live.js";
import { followEnrolment } from "./enrolment.js";
import { showPeople } from "./people.js";
import { showFacts, showHealth } from "./health.js";
import { offerSimulator } from "./simulator.js";
import { showLog } from "./log.js";

const PAGES = { door() {}, people: showPeople, log: showLog, health: showHealth };

function showPage() {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(PAGES, wanted) ? wanted : "door";
  for (const page of Object.keys(PAGES)) {
    $(`${page}-page`).hidden = page !== current;
    document.querySelector(`nav [href="#${page}"]`).ariaCurrent = page === current ? "page" : null;
  }
  scrollTo(0, 0);
  PAGES[current]();
}

function showPresence(text, tone, warnings) {
  write($("presence"), text);
  $("presence").className = `dotted ${tone}`;
  fill($("warnings"), warnings, (warning) => make("p", ...withCode(capital(warning))));
}

let lastNotice;

async function refresh() {
  const status = await get("status");
  const { alarms, faults } = status.door;
  const warnings = [
    ...alarms.map((alarm) => `Alarm: ${alarm}`),
    ...Object.entries(faults).map(([part, cause]) => `${part} fault: ${cause}`),
  ];
  showPresence(status.health.simulated ? "Simulated reader" : status.host, warnings.length ? "bad" : "good", warnings);
  const fresh = status.notices.filter((notice) => notice.number > lastNotice);
  lastNotice = status.notices.at(-1)?.number ?? 0;
  showLock(status.door);
  showFacts(status);
  followDecisions(status.door, fresh);
  followEnrolment(status, fresh);
}

function lost(error) {
  showPresence("Offline", "bad", [error.message]);
  showLock(null);
  showFacts(null);
}

function showSignIn(needed) {
  $("sign-in").hidden = !needed;
  $("app").hidden = needed;
}

addEventListener("signedout", () => showSignIn(true));
addEventListener("hashchange", showPage);
showSignIn(!sessionStorage.getItem("token"));
showPage();
offerSimulator();
poll($("app"), 300, refresh, lost);
