// The page as one tree, with its frames and open shadow roots. The files of this folder are run as one script, in a
// world of its own that the page's scripts cannot reach.

let changedAt = performance.now();
const observer = new MutationObserver(() => (changedAt = performance.now()));
const watched = new WeakSet();
const watch = (root) => {
  if (watched.has(root)) return;
  watched.add(root);
  changedAt = performance.now();
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["href", "src", "data-src"] });
};
watch(document);

const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
const isShown = (element) => element.checkVisibility({ checkVisibilityCSS: true });
// A frame that nobody can see is there for tracking.
const isLargeFrame = (element) => element.localName.endsWith("frame") && element.clientWidth > 1 && element.clientHeight > 1;
const documentIn = (element) => (isLargeFrame(element) && element.contentDocument?.body ? element.contentDocument : null);
const parentOf = (element) =>
  element.assignedSlot ?? element.parentElement ?? element.getRootNode().host ?? element.ownerDocument.defaultView?.frameElement;

// Returns the document, and all shadow roots and frames' documents in it.
const roots = () => {
  const found = [document];
  for (const root of found) {
    watch(root);
    const walker = (root.ownerDocument ?? root).createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let element = walker.nextNode(); element; element = walker.nextNode()) {
      const inner = element.shadowRoot ?? documentIn(element);
      if (inner) found.push(inner);
    }
  }
  return found;
};
const everywhere = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);

const shownChildren = (node) => {
  const slotted = node.localName === "slot" ? node.assignedNodes() : [];
  return slotted.length ? slotted : (node.shadowRoot ?? node).childNodes;
};
const wholeText = (node) =>
  node.nodeType === Node.TEXT_NODE ? node.data : node.localName === "style" ? "" : [...shownChildren(node)].map(wholeText).join("");
const textOf = (element) => (wholeText(element) || String(element.value ?? "")).replace(/\s+/g, " ").trim();
const linkOf = (element) => (element.closest("a[href]") ?? element.querySelector("a[href]"))?.href ?? "";
const hashOf = (text) => {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
};
const addresses = () => roots().map((root) => root.URL?.replace(/#$/, "") ?? "").join("");

// Copies belong to a document that runs and fetches nothing.
const inert = document.implementation.createHTMLDocument("");
const originals = new WeakMap();

// Appends a copy of a node. With `how.isFlat`, frames and shadow roots are written out in their places.
// `how.omitted` has elements to leave out, and `how.parts` the other parts of each row that is drawn in parts.
const appendCopy = (parent, node, how, isInner = false) => {
  if (node.nodeType !== Node.ELEMENT_NODE) return parent.append(inert.importNode(node));
  const tag = node.localName;
  // What is in a <noscript> was never shown. An inner style sheet would apply to the whole copy.
  if (tag === "noscript" || how.omitted?.has(node) || (isInner && ["style", "link", "base", "meta"].includes(tag))) return;
  const isHost = how.isFlat && node.shadowRoot;
  const appendChildren = (target, source) => {
    for (const child of how.isFlat ? shownChildren(source) : source.childNodes) appendCopy(target, child, how, isInner || isHost);
  };
  if (tag === "slot" && isInner) return appendChildren(parent, node);
  // A parser drops whatever else it finds in a frameset.
  const copy = how.isFlat && tag === "frameset" ? inert.createElement("div") : inert.importNode(node, tag === "template");
  originals.set(copy, node);
  how.copies?.set(node, copy);
  parent.append(copy);
  if (isInner) detachFromContext(copy, node);
  for (const part of [node, ...(how.parts?.get(node) ?? [])]) appendChildren(copy, part);
  sortRows(copy);
  const inner = how.isFlat && documentIn(node);
  if (inner) {
    copy.hidden = true;
    const content = parent.appendChild(inert.createElement("div"));
    content.dataset.frame = node.name;
    for (const child of inner.body.childNodes) appendCopy(content, child, how, true);
  }
};
const copyOf = (element, how) => {
  const holder = inert.createDocumentFragment();
  appendCopy(holder, element, how, how.isFlat && element.isConnected && element.getRootNode() !== document);
  return holder.firstElementChild;
};

// Writes into a copy what its original has from its own style sheets and from its frame's address.
const detachFromContext = (copy, element) => {
  if (styleOf(element).display === "none") copy.setAttribute("hidden", "");
  if (element.ownerDocument === document) return;
  for (const name of ["href", "src", "action", "data-src", "data-original"]) {
    const address = element.getAttribute(name)?.trim();
    if (!address || /^(#|javascript:)/i.test(address) || !URL.canParse(address, element.baseURI)) continue;
    // The element's own property has the query in the frame's encoding.
    copy.setAttribute(name, typeof element[name] === "string" ? element[name] : new URL(address, element.baseURI).href);
  }
};

// A grid reuses its rows' elements, so their order in the tree need not be the one that is shown.
const indexOf = (row) => Number(row.getAttribute("aria-rowindex") ?? row.getAttribute("aria-posinset")) || 0;
const sortRows = (copy) => {
  if (!copy.firstElementChild?.hasAttribute("aria-rowindex") || ![...copy.children].every(indexOf)) return;
  const rows = [...copy.children];
  if (new Set(rows.map(indexOf)).size < rows.length) return;
  for (const row of rows.sort((one, other) => indexOf(one) - indexOf(other))) copy.append(row);
};

// Selectors are written for the rules' parser, which can also choose by text.
const select = (owner, selector) => {
  const [, plain, text] = /^(.*?)(?::lexbor-contains\(\s*"(.*)"\s*\))?$/s.exec(selector);
  try {
    if (selector.startsWith("xpath:")) {
      const found = owner.evaluate(selector.slice(6), owner, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
      return [...new Set(nodes.map((node) => (node instanceof Element ? node : (node.ownerElement ?? node.parentElement))))].filter(Boolean);
    }
    return [...owner.querySelectorAll(plain || "*")].filter((one) => !text || one.textContent.includes(text));
  } catch {
    return [];
  }
};

// Returns a selector's matches in the page's own tree or, if there are none, in the flat one.
const all = (selector) => {
  if (!selector) return [];
  const own = select(document, selector);
  if (own.length || !document.documentElement || roots().length === 1) return own;
  inert.documentElement.replaceWith(copyOf(document.documentElement, { isFlat: true }));
  return select(inert, selector).map((copy) => originals.get(copy)).filter(Boolean);
};
