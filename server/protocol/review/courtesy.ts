// A closed list, because any other words around an answer could qualify it or make it an example.

const ANSWER =
  "(?:review|verdict|assessment|evaluation|validation|analysis|judge?ment|answer|response|result|json)";
const WORK = "(?:the|this|your) (?:revised )?(?:plan|report|revision|work)";
const COURTESY = new RegExp(
  `^(?:${[
    "sure|ok(?:ay)?|certainly|of course|thanks|thank you|good luck|here it is|here you go",
    `(?:(?:here is|here's|below is) (?:my|the) |my )?(?:(?:final|full|structured|requested) )?${ANSWER}(?: ${ANSWER})?(?: of ${WORK})?(?: (?:in|as) (?:the requested )?(?:json|format|json format))?`,
    `i(?: have|'ve)? (?:reviewed|read|checked|evaluated) ${WORK}`,
    "(?:i )?hope (?:this|that) helps",
    "(?:please )?(?:let me know|feel free to ask) if you(?: (?:want|need|have|would like)|'d like)(?: (?:any|more|further|other)){0,2} (?:details?|questions|help|clarification|information|anything else)",
    "happy to (?:help|clarify|elaborate)(?: further)?",
  ].join("|")})?$`,
  "i",
);

/** Whether a text says nothing, or only such things as "Here is my review:" and "Hope this helps." */
export function isMereCourtesy(text: string): boolean {
  const phrases = text
    .replaceAll("’", "'")
    .replace(/[*#]/g, "")
    .split(/[.,:!\n]/);
  return text.length <= 300 && phrases.every((phrase) => COURTESY.test(phrase.trim()));
}
