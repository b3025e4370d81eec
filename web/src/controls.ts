import { options } from "preact";

/** The characters that hide or reorder text. The joiners are not among them, since some languages are spelled with those. */
const INVISIBLE =
  /[\u00ad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb\u{e0000}-\u{e007f}]/gu;

function spelled(child: unknown): unknown {
  if (Array.isArray(child)) return child.map(spelled);
  if (typeof child !== "string") return child;
  return child.replace(INVISIBLE, (letter) => `\\u${letter.codePointAt(0)?.toString(16).padStart(4, "0")}`);
}

/** Makes every element spell out such characters in its text, as the command line does. */
export function spellOutControls(): void {
  options.vnode = (vnode) => {
    if (typeof vnode.type === "string") Object.assign(vnode.props, { children: spelled(vnode.props.children) });
  };
}
