/** Whether a user's message names a file. */

/** From here to the end of its sentence, the message names what must stay. */
const SPARING =
  /(?:\b(?:(?:don['’]?t|not|never|without)\s+(?:ever\s+)?(?:touch|delet|remov|discard|los|chang|revert|reset|overwrit|modify|edit)|keep\b|preserve\b|except\b|leave\b)|不要(?!了)|别|保留|除了)(?:[^.!?;\n。！？；]|\.(?=\S))*/gi;
const REMOVING =
  /\b(?:delet|remov|discard|revert|restor|reset|clean|clear|wip|eras|purg|drop|undo|nuk|trash|rm\b|get rid|throw)|删|清|移除|丢弃|还原|撤销|不要了/i;

function standsAlone(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const before = text.slice(Math.max(0, at - 3), at).replace(/(?<![\w.])\.\/$/, " ");
    const after = text.slice(at + name.length, at + name.length + 2);
    if (!/[\w./~-]$/.test(before) && !/^(?:[\w-]|\.\w|\/[\w.])/.test(after)) return true;
  }
  return false;
}

/** A plain word, such as the "tests" of "fix the tests", names a file only in a message that speaks of removing. */
export function mentionsIn(message: string): (name: string) => boolean {
  const text = message.replace(SPARING, " ").replaceAll("\\", "/");
  const isRemoving = REMOVING.test(text);
  return (name) =>
    /[\p{L}\d]/u.test(name) &&
    (isRemoving || /[./]/.test(name) ? [name] : [`${name}/`, `./${name}`, `\`${name}\``]).some((each) =>
      standsAlone(text, each)
    );
}
