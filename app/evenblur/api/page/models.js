// The service's models and profiles, and the menus that list them.

import { $, element } from "./card.js";
import { fetchJson } from "./service.js";

const MENUS = { profile: $("#profile"), texture: $("#model") };

let models = [];

export async function loadModels() {
  ({ models } = await fetchJson({ route: "models" }));
  for (const { kind, name } of models) {
    const menu = MENUS[kind];
    if (menu && ![...menu.options].some(({ value }) => value === name)) {
      menu.append(element("option", { value: name }, name));
    }
  }
}

export async function manifestOf(kind, name) {
  const find = () => models.find((model) => model.kind === kind && model.name === name);
  if (!find()) await loadModels(); // the service was out of reach, or has been restarted
  return find();
}
