// Guides an enrolment beside the live view, whether it began here, by command or by button.

import { send } from "./api.js";
import { $, ask, reporting, toast, write } from "./dom.js";

const STEPS = {
  authorising: "Show an administrator's palm to allow one enrolment.",
  "first hand": "Hold an open palm over the reader, and shift it a little after each beep.",
  "second hand": "That hand is saved. Now show the other, or finish with one.",
};

let ownName = null; // of an enrolment that this page began

export function askToEnrol(name) {
  ask($("enrol-dialog"), { name }, async (fields) => {
    await send("POST", "enrolment", fields);
    ownName = fields.name;
    location.hash = "door";
    scrollTo(0, 0);
  });
}

export function followEnrolment({ door, frames_per_hand }, notices) {
  for (const { kind, person, reason } of notices) {
    if (kind === "enrolment finished") toast(`Enrolled ${person}: ${reason}.`);
    else if (kind === "enrolment failed") toast(`Nothing was stored: ${reason}.`, "bad");
  }
  if (!door.enrolment && !$("enrolment").hidden) ownName = null; // it has just ended
  $("enrolment").hidden = !door.enrolment;
  $("door-page").classList.toggle("enrolling", Boolean(door.enrolment));
  if (!door.enrolment) return;
  const second = door.enrolment === "second hand";
  const kept = Math.min(door.frames_kept, frames_per_hand - 0.5) / frames_per_hand;
  write($("enrolment-title"), ownName ? `Enrolling ${ownName}` : "Enrolling at the reader");
  write($("enrolment-step"), STEPS[door.enrolment]);
  write($("end-enrolment"), second ? "Finish with one hand" : "Cancel");
  $("first-hand").value = second ? 1 : kept;
  $("second-hand").value = second ? kept : 0;
}

const cancel = () => send("DELETE", "enrolment");

for (const button of document.querySelectorAll(".enrol")) button.onclick = () => askToEnrol();
$("end-enrolment").onclick = reporting(cancel);
// Left running, it would enrol the next passer-by under that name.
addEventListener("pagehide", () => ownName && cancel());
