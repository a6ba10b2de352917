// The demo's controls: hands to present, and the door's own buttons.

import { get, send } from "./api.js";
import { $, capital, make, reporting } from "./dom.js";

const form = $("simulator");

export async function offerSimulator() {
  const offer = await get("simulation").catch(() => null); // a real reader has none
  if (!offer) return;
  for (const hand of ["none", ...offer.hands]) {
    const choice = Object.assign(make("input"), { type: "radio", name: "hand", value: hand, checked: hand === "none" });
    $("hands").append(make("label", choice, capital(hand)));
  }
  form.hidden = false;
  await present();
}

async function present() {
  const { hand, side, manner } = Object.fromEntries(new FormData(form));
  if (hand === "none") await send("DELETE", "simulation/hand");
  else await send("PUT", `simulation/hand/${hand}/${side}/${manner}`);
}

let presenting = Promise.resolve(); // in turn, so that the last choice is the one left in view
form.onchange = () => (presenting = presenting.then(reporting(present)));
for (const button of form.querySelectorAll("button")) {
  button.onclick = reporting(() => send("POST", `simulation/${button.value}`));
}
