import * as experience from "../parts/experience.js";
import * as interests from "../parts/interests.js";
import * as prompts from "../parts/prompts.js";
import * as trust from "../parts/trust.js";

export const render = (visit) =>
  Promise.all([interests, trust, experience, prompts].map((part) => part.render(visit)));
