/** Makes `current` read like `wanted`, keeping the nodes that stay, and with them focus and ticked boxes. */
export function morph(current, wanted) {
  if (!(current instanceof Element)) {
    if (current.nodeValue !== wanted.nodeValue) current.nodeValue = wanted.nodeValue;
    return;
  }
  if (current.isEqualNode(wanted)) return;
  for (const name of current.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }

  const spare = new Set(current.childNodes);
  const children = [...wanted.childNodes].map((child) => {
    const match = [...spare].find((each) => each.nodeName === child.nodeName && each.id === child.id);
    if (!match) return child.cloneNode(true);
    spare.delete(match);
    morph(match, child);
    return match;
  });
  for (const gone of spare) gone.remove();
  children.forEach((child, at) => {
    if (current.childNodes[at] !== child) current.insertBefore(child, current.childNodes[at] ?? null);
  });
}
