"use strict";

/**
 * Makes `node` match `fresh` in place, so that focus, scrolling and half-written notes stay. So does
 * any [data-kept], which the page made and the server knows nothing of.
 */
function patch(node, fresh) {
  if (node.isEqualNode(fresh) || node.matches?.("[data-result], [data-lazy], [data-kept]")) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  let next = node.firstChild;
  for (const child of [...fresh.childNodes]) {
    while (isKept(next) && !(child.id && child.id === next.id)) next = next.nextSibling;
    const match = child.id ? findAlike(next, child) : isAlike(next, child) && next;
    if (!match) {
      node.insertBefore(child, next);
      continue;
    }
    removeUntil(next, match);
    next = match.nextSibling;
    patch(match, child);
  }
  removeUntil(next, null);
}

function isKept(node) {
  return node?.matches?.("[data-kept]");
}

function isAlike(node, fresh) {
  return node?.nodeName === fresh.nodeName && node.id === fresh.id;
}

function findAlike(node, fresh) {
  while (node && !isAlike(node, fresh)) node = node.nextSibling;
  return node;
}

function removeUntil(node, end) {
  while (node !== end) {
    const gone = node;
    node = node.nextSibling;
    if (!isKept(gone)) gone.remove();
  }
}
