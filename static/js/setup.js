// The steps of a project's set-up, and the warning about candidates.

import { api, project } from "./api.js";
import { byId } from "./dom.js";
import { count, number } from "./format.js";
import { poll } from "./polling.js";

const POLL_MS = 3000;

await poll(async () => {
  const setup = await api("GET", `${project}setup/`);
  const steps = [...byId("setup").querySelectorAll("[data-step]")];
  const next = steps.find((step) => !setup[step.dataset.step]);
  for (const step of steps) {
    step.classList.toggle("done", setup[step.dataset.step]);
    step.ariaCurrent = step === next ? "step" : null;
  }
  byId("setup").hidden = setup.answers;

  const { answer_misses: answers, imported_misses: imported } = setup;
  byId("misses").hidden = !answers.too_often && !imported.too_often;
  byId("misses-figures").textContent = answers.too_often
    ? `Experts had to search for it in ${number(answers.missed)} of their last ${count(answers.n, "answer")} that name an entity.`
    : `It was missing for ${number(imported.missed)} of ${number(imported.n)} labelled mentions sampled from your files.`;
}, POLL_MS);
