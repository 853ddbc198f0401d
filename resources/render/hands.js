// What a person does to a page: clicking, typing and choosing. Events go to the very element, so that nothing that
// lies over it, such as a banner, is pressed in its place.

const fire = (element, kind, type, more = {}) => {
  const view = element.ownerDocument.defaultView;
  return element.dispatchEvent(new view[kind](type, { bubbles: true, cancelable: true, composed: true, view, ...more }));
};
const isEnabled = (element) => !element.closest(":disabled, [aria-disabled=true]");
const isUsable = (element) => element.checkVisibility() && isEnabled(element);

// One button among a row's other things does something else than the row.
const CONTROL = "a, button, label, select, [role=button], [onclick], [class*=btn i], [class*=button i]";
const TITLE = "h1, h2, h3, h4, h5, h6, [class*=title i]";
const elementsIn = (element) => [...shownChildren(element)].filter((child) => child.nodeType === Node.ELEMENT_NODE && child.localName !== "style");
const plainLength = (element) => {
  if (element.matches(CONTROL)) return 0;
  const own = [...shownChildren(element)].filter((child) => child.nodeType === Node.TEXT_NODE).map((text) => text.data.trim());
  return elementsIn(element).reduce((sum, child) => sum + plainLength(child), own.join("").length);
};

// Returns the element that a pointer would be over. Its events rise to the handlers of all around it.
const innermost = (element) => {
  let target = element;
  for (;;) {
    const children = elementsIn(target);
    const whole = children.find((child) => textOf(child) === textOf(target) && (textOf(target) || children.length === 1));
    const hasTitle = (child) => child.matches(`${TITLE}, :has(${TITLE})`);
    const [main] = children.filter(plainLength).sort((one, other) => hasTitle(other) - hasTitle(one) || plainLength(other) - plainLength(one));
    if (!(whole ?? main)) return target;
    target = whole ?? main;
  }
};

// Returns whether it could be clicked.
const click = (element) => {
  if (element.localName === "option") {
    choose(element);
    return true;
  }
  const target = innermost(element), box = boxOf(target);
  if (!isEnabled(element) || !isEnabled(target)) return false;
  const at = { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2, pointerType: "mouse", isPrimary: true };
  const mouse = (name, more) => {
    fire(target, "PointerEvent", `pointer${name}`, { ...at, ...more });
    return fire(target, "MouseEvent", `mouse${name}`, { ...at, ...more });
  };
  mouse("over");
  for (let outer = target; outer; outer = parentOf(outer)) fire(outer, "MouseEvent", "mouseenter", { ...at, bubbles: false });
  mouse("move");
  if (mouse("down", { buttons: 1, detail: 1 })) target.closest("a, button, input, select, textarea, [tabindex]")?.focus({ preventScroll: true });
  mouse("up", { detail: 1 });
  fire(target, "PointerEvent", "click", { ...at, detail: 1 });
  return true;
};

// Returns the button for more rows, by its selector or its text.
const buttonsCalled = (wanted) => {
  const words = wanted.toLowerCase().replace(/\P{L}+$/u, "") || wanted;
  const labelOf = (one) => textOf(one).toLowerCase();
  const isCalledSo = (one) => one.childElementCount < 4 && labelOf(one).replace(/\P{L}+$/u, "") === words;
  return [
    ...everywhere("button, [role=button]").filter((one) => labelOf(one).startsWith(words)),
    ...everywhere("a, button, input, div, span, p, li").filter(isCalledSo),
    ...all(wanted),
  ];
};

// Returns whether the page let the key do what it usually does.
const pressKey = (element, key, keyCode) => {
  const event = { key, code: key, keyCode, which: keyCode };
  const goesOn = fire(element, "KeyboardEvent", "keydown", event) && (key !== "Enter" || fire(element, "KeyboardEvent", "keypress", { ...event, charCode: keyCode }));
  fire(element, "KeyboardEvent", "keyup", event);
  return goesOn;
};

let lastFilled = null;
const pressEnter = () => {
  const form = lastFilled.form;
  if (!pressKey(lastFilled, "Enter", 13) || !form) return;
  const button = [...form.getRootNode().querySelectorAll("button, input")].find((one) => one.form === form && /submit|image/.test(one.type));
  if (button) click(button);
  else HTMLFormElement.prototype.requestSubmit.call(form);
};

// Set from this world, a value passes the setters by which frameworks tell their own changes from a person's.
const type = (control, value) => {
  control.focus({ preventScroll: true });
  fire(control, "KeyboardEvent", "keydown");
  control[control.isContentEditable ? "textContent" : "value"] = value;
  fire(control, "InputEvent", "input", { inputType: "insertText", data: value });
  fire(control, "KeyboardEvent", "keyup");
  fire(control, "Event", "change");
};

const choose = (option) => {
  const control = option.closest("select");
  if (control.multiple) for (const other of control.options) other.selected = false;
  option.selected = true;
  for (const name of ["input", "change"]) fire(control, "Event", name);
};

// What a click has opened in the page itself: a dialog, a panel or another route.
let opening = { shownBefore: null };
const earlierParts = new WeakMap(); // What earlier clicks have opened, with its text.
const shownElements = () => new Set(everywhere("*").filter(isShown));
const openedParts = (shownBefore = opening.shownBefore) => {
  if (!shownBefore) return [];
  const isNew = (element) => Boolean(element) && !shownBefore.has(element) && isShown(element);
  return everywhere("*").filter((element) => isNew(element) && !isNew(parentOf(element)));
};

// Returns what belongs to other rows, which a rule would otherwise find first: their dialogs, hidden or still open.
const othersParts = () => {
  const opened = openedParts().filter(textOf);
  const kindOf = (element) => `${element.localName} ${element.classList[0] ?? element.getAttribute("role") ?? ""}`;
  const kinds = new Set(opened.map(kindOf));
  if (!kinds.size) return [];
  const isPartOfIt = (element) => opened.some((root) => root.contains(element) || element.contains(root));
  const twins = everywhere("*").filter((element) => kinds.has(kindOf(element)) && (!isShown(element) || earlierParts.get(element) === textOf(element)));
  return twins.filter((element) => !isPartOfIt(element));
};

const CLOSING = /^(|[x×✕✖]|close|back|go back|back to (the )?(list|results)|关\s?闭|返\s?回|返回列表|收起)$/i;
const closeOpened = () => {
  const inside = openedParts().flatMap((root) => [...root.querySelectorAll("*")]).filter(isShown);
  const isMarked = (one) => one.matches("[class*=close i], [aria-label*=close i], [aria-label*=关闭], [data-dismiss], [data-bs-dismiss]");
  const button = inside.find((one) => CLOSING.test(textOf(one).replace(/^[<‹«←\s]+/, "")) && (isMarked(one) || (textOf(one) && one.matches("a, button, [role=button], [onclick]"))));
  if (button) return click(button);
  if (opening.opener.matches("[aria-expanded=true]")) return click(opening.opener);
  for (const dialog of everywhere("dialog[open]")) dialog.close();
  pressKey(inside[0] ?? document.body, "Escape", 27);
};
const isCovered = () => openedParts().some((root) => textOf(root) && (styleOf(root).position === "fixed" || root.matches("dialog, [role=dialog], :has(dialog[open], [role=dialog])")));
