// What the expert's work has achieved.

import { api, project } from "../api.js";
import { byId, draw, element } from "../dom.js";
import { count, duration, interval, number, percent } from "../format.js";

export async function showAchievement({ spent }) {
  const achievement = await api("GET", `${project}achievement/`);
  draw(byId("achievement"), { ...achievement, spent }, describe);
}

function describe({ answers, entities, seconds, added, corrected, proposals, accuracy, spent }) {
  if (!answers) return [];
  const figure = (value, words) => element("li", {}, element("strong", {}, value), words);
  const extras = [
    added && `marked ${count(added, "missed mention")}`,
    corrected && `corrected ${count(corrected, "span")}`,
    proposals && `proposed ${count(proposals, "new entity", "new entities")}`,
  ].filter(Boolean);
  const whose = answers < spent ? `the team’s ${number(spent)} answers` : "your answers";
  return [
    element(
      "ul",
      { className: "plain tally" },
      figure(number(answers), answers === 1 ? "answer" : "answers"),
      figure(number(entities), entities === 1 ? "entity" : "different entities"),
      figure(duration(seconds), "of your time"),
    ),
    extras.length ? element("p", {}, `You also ${new Intl.ListFormat("en").format(extras)}.`) : "",
    element(
      "p",
      {},
      accuracy
        ? `Before any label, the linker got ${percent(accuracy.before)} of ${count(accuracy.n, "test mention")} right. ` +
            `With ${whose} it gets ${percent(accuracy.after)} (95% interval: ${interval(accuracy)}).`
        : `From ${whose}, Tightlink trains and checks a linker that does this work on new documents.`,
    ),
  ];
}
