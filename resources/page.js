// Runs beside a drawn sample, in a world that the page cannot see. It follows Qt's qwebchannel.js.
"use strict";

var spider = (() => {
  const AT = "data-spidergui-at";
  const MARK = "data-spidergui-mark", HOVER = "data-spidergui-hover", FOCUS = "data-spidergui-focus";
  const DRAG_PIXELS = 4;
  // A form's fields hide its methods by their names, so these are taken from the prototype.
  const [get, set, remove, closest, scrollTo, boxOf] = [
    "getAttribute", "setAttribute", "removeAttribute", "closest", "scrollIntoView", "getBoundingClientRect",
  ].map((name) => Function.prototype.call.bind(Element.prototype[name]));
  const startOf = (element) => Number(get(element, AT));
  const elements = new Map(Array.from(document.querySelectorAll(`[${AT}]`), (one) => [startOf(one), one]));
  const sheet = new CSSStyleSheet();
  const holders = new Map();
  let bridge = null, marked = [], pressed = null;
  document.adoptedStyleSheets = [sheet];

  const tell = (kind, details = {}) => bridge?.receive(JSON.stringify({ kind, page: location.href, ...details }));
  const located = (event) => (event.target instanceof Element ? closest(event.target, `[${AT}]`) : null);
  const listen = (kind, listener) => window.addEventListener(kind, listener, true);

  function giveOnly(attribute, element) {
    if (holders.get(attribute)) remove(holders.get(attribute), attribute);
    if (element) set(element, attribute, "");
    holders.set(attribute, element);
  }

  function isInView(element) {
    const box = boxOf(element);
    return box.width > 0 && box.bottom > 0 && box.top < innerHeight - 16 && box.right > 0 && box.left < innerWidth;
  }

  listen("mouseover", (event) => giveOnly(HOVER, located(event)));
  listen("mouseout", () => giveOnly(HOVER, null));
  listen("mousedown", (event) => {
    pressed = event;
    // Shift would extend the selection, and a field would open or take the keyboard.
    if (event.shiftKey || closest(event.target, "select, input, textarea")) event.preventDefault();
  });
  listen("click", (event) => {
    event.preventDefault();
    const element = located(event);
    const moved = pressed ? Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) : 0;
    if (element && event.detail === 1 && moved <= DRAG_PIXELS) {
      const keys = ["Shift", "Control", "Alt", "Meta"].filter((key) => event.getModifierState(key));
      tell("picked", { start: startOf(element), keys });
    }
  });
  listen("contextmenu", (event) => {
    event.preventDefault();
    const element = located(event);
    if (element) tell("menu", { start: startOf(element), x: event.clientX, y: event.clientY });
  });
  for (const kind of ["auxclick", "submit", "dragstart"]) listen(kind, (event) => event.preventDefault());

  new QWebChannel(qt.webChannelTransport, (channel) => {
    bridge = channel.objects.bridge;
    tell("ready");
  });

  return {
    ping: () => tell("alive"),

    mark(style, layers) {
      sheet.replaceSync(style);
      for (const element of marked) remove(element, MARK);
      marked = [];
      layers.forEach((starts, layer) => {
        for (const element of starts.map((start) => elements.get(start)).filter(Boolean)) {
          set(element, MARK, layer);
          marked.push(element);
        }
      });
    },

    // Scrolls to the first of these, unless one of them can be seen already.
    reveal(starts, focus) {
      const found = starts.map((start) => elements.get(start)).filter(Boolean);
      giveOnly(FOCUS, focus ? found[0] : null);
      if (found.length && !found.some(isInView)) {
        const block = boxOf(found[0]).height > innerHeight ? "start" : "center";
        scrollTo(found[0], { block, behavior: "instant" });
      }
    },
  };
})();
