// A browser's own translation swaps each text node for a <font> element, and the page goes on writing to
// the node that is gone. This puts that node back when it changes, and the browser translates it anew.

/** @param {Node} root */
export function keepLive(root) {
  /** @type {WeakMap<Node, ChildNode>} */
  const standIns = new WeakMap();
  const observer = new MutationObserver((changes) => {
    /** @type {ChildNode | undefined} */
    let font;
    for (const { type, target, addedNodes, removedNodes } of changes) {
      if (type === "characterData") standIns.get(target)?.replaceWith(target);
      if (addedNodes[0]?.nodeName === "FONT") font = /** @type {ChildNode} */ (addedNodes[0]);
      if (font?.parentNode === target && removedNodes[0] instanceof Text) {
        standIns.set(removedNodes[0], font);
        observer.observe(removedNodes[0], { characterData: true });
        font = undefined;
      }
    }
  });
  observer.observe(root, { childList: true, subtree: true });
}
