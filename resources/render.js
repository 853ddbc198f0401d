// What the crawl asks of a page whose scripts it runs. This has a world of its own, which those cannot reach.
self.spider = (() => {
  let changedAt = performance.now();
  new MutationObserver(() => (changedAt = performance.now())).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["href", "src", "data-src"],
  });

  // Selectors are written for the rules' parser, which can also choose by text.
  const all = (selector) => {
    const [, plain, text] = /^(.*?)(?::lexbor-contains\(\s*"(.*)"\s*\))?$/s.exec(selector);
    try {
      return [...document.querySelectorAll(plain || "*")].filter((one) => !text || one.textContent.includes(text));
    } catch {
      return [];
    }
  };
  const textOf = (element) => (element.textContent || element.value || "").replace(/\s+/g, " ").trim();
  const linkOf = (element) => (element.closest("a[href]") ?? element.querySelector("a[href]"))?.href ?? "";
  const nameOf = (element) => `${linkOf(element)} ${textOf(element)}`;

  // A long list may drop the rows that are out of view, or fill their elements anew. Those are kept here.
  const dropped = new Map();
  let shown = new Map();
  const noteRows = (selector) => {
    const rows = selector ? all(selector) : [];
    const now = new Map(rows.map((row) => [row, { name: nameOf(row), link: linkOf(row), html: row.outerHTML }]));
    const names = new Set([...now.values()].map((row) => row.name));
    const before = new Set([...shown.values()].map((row) => row.name));
    // Where no row is left as it was, or rows have moved to other elements, a changed text is another row.
    const hasMoved = [...now].some(([element, row]) => before.has(row.name) && shown.get(element)?.name !== row.name);
    const isAllNew = rows.length > 1 && ![...names].some((name) => before.has(name));
    for (const [element, row] of shown) {
      const twin = now.get(element);
      const isGone = !twin || twin.link !== row.link || (!row.link && (hasMoved || isAllNew));
      if (isGone && !names.has(row.name) && row.name.trim()) dropped.set(row.name, row.html);
    }
    for (const name of names) dropped.delete(name);
    shown = now;
    return rows;
  };

  const scrollerOf = (row) => {
    const scrolls = (one) => one.scrollHeight > one.clientHeight + 4 && /auto|scroll/.test(getComputedStyle(one).overflowY);
    let element = row?.parentElement;
    while (element && !scrolls(element)) element = element.parentElement;
    const page = document.scrollingElement;
    if (element && element !== document.documentElement) return element;
    if (row || page.scrollHeight > page.clientHeight + 4) return page;
    return all("body *").filter(scrolls).sort((one, other) => other.clientHeight - one.clientHeight)[0] ?? page;
  };

  return {
    state: (wanted) =>
      location.href === "about:blank"
        ? null
        : {
            isParsed: document.readyState !== "loading",
            hasWanted: !wanted || all(wanted).length > 0,
            stillFor: (performance.now() - changedAt) / 1000,
          },

    cookies: () => document.cookie,

    measure: (selector) => ({
      rows: noteRows(selector).length + dropped.size,
      elements: document.getElementsByTagName("*").length,
      size: document.documentElement.textContent.length,
    }),

    // Returns whether there was further to go.
    scroll: (selector) => {
      const scroller = scrollerOf(noteRows(selector).at(-1));
      const from = scroller.scrollTop;
      scroller.scrollBy({ top: Math.min(scroller.clientHeight, innerHeight) * 0.9, behavior: "instant" });
      if (scroller.scrollTop > from) return true;
      // A list that is shorter than the window would never hear of scrolling.
      (scroller === document.scrollingElement ? document : scroller).dispatchEvent(new Event("scroll", { bubbles: true }));
      return false;
    },

    click: (wanted) => {
      const isUsable = (one) => one.checkVisibility() && !one.disabled && one.ariaDisabled !== "true";
      const isCalledSo = (one) => textOf(one).replace(/\P{L}+$/u, "").toLowerCase() === wanted.replace(/\P{L}+$/u, "").toLowerCase();
      const byText = () => all("a, button, input, div, span, p, li").filter((one) => one.childElementCount < 4 && isCalledSo(one));
      const button = all(wanted).filter(isUsable).at(-1) ?? byText().filter(isUsable).at(-1);
      button?.scrollIntoView({ block: "center", behavior: "instant" });
      button?.click();
      return Boolean(button);
    },

    html: (selector) => {
      const [first] = noteRows(selector);
      first?.insertAdjacentHTML("beforebegin", [...dropped.values()].join(""));
      // With scripts on, what is in these was never shown. The rules' parser would take it for content.
      for (const one of all("noscript")) one.remove();
      return (document.doctype ? "<!DOCTYPE html>\n" : "") + document.documentElement.outerHTML;
    },
  };
})();
