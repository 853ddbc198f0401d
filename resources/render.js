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
      if (selector.startsWith("xpath:")) {
        const found = document.evaluate(selector.slice(6), document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
        const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
        return [...new Set(nodes.map((node) => (node instanceof Element ? node : (node.ownerElement ?? node.parentElement))))].filter(Boolean);
      }
      return !selector ? [] : [...document.querySelectorAll(plain || "*")].filter((one) => !text || one.textContent.includes(text));
    } catch {
      return [];
    }
  };
  const textOf = (element) => (element.textContent || element.value || "").replace(/\s+/g, " ").trim();
  const linkOf = (element) => (element.closest("a[href]") ?? element.querySelector("a[href]"))?.href ?? "";

  // A long list may hold only the rows in view, and a button may put new rows in place of the old. Those are kept here.
  // A row whose price or age has merely changed must not be taken for another.
  const kept = [];
  let before = [], lastAction = "", scroller = null;
  const rowsOf = (selector) =>
    all(selector).map((row) => ({
      link: linkOf(row),
      content: textOf(row) || row.outerHTML,
      html: row.outerHTML,
      top: row.getBoundingClientRect().top + (scroller?.scrollTop ?? 0),
    }));
  const linksOf = (rows) => new Set(rows.map((row) => row.link).filter(Boolean));
  const goneFrom = (now) => {
    const links = linksOf(now);
    if (!now.length) return [];
    if (linksOf(before).size === before.length) return before.filter((row) => !links.has(row.link));
    if (lastAction === "scroll") {
      const first = now.reduce((least, row) => Math.min(least, row.top), Infinity);
      // Rows also move down when something above them grows, but then the first stays what it was.
      if (now[0].content === before[0].content && now[1]?.content === before[1]?.content) return [];
      return before.filter((row) => row.top < first - 1).sort((one, other) => one.top - other.top);
    }
    return now.length <= before.length && now.some((row, at) => row.content !== before[at].content) ? before : [];
  };
  const noteAction = (selector, action) => {
    const now = rowsOf(selector);
    if (!now.length) return;
    kept.push(...goneFrom(now));
    // Once the scrolling stops, a list may bring back a row or two above the view.
    const isBack = (old) => now.some((row) => Math.abs(row.top - old.top) < 1 && row.content === old.content);
    while (lastAction === "scroll" && kept.length && isBack(kept.at(-1))) kept.pop();
    [before, lastAction] = [now, action];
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
    state: (wanted, selector) =>
      location.href === "about:blank"
        ? null
        : {
            isParsed: document.readyState !== "loading",
            hasWanted: !wanted || all(wanted).length > 0,
            lacksRows: Boolean(selector) && all(selector).length === 0,
            stillFor: (performance.now() - changedAt) / 1000,
          },

    cookies: () => document.cookie,

    measure: (selector) => ({
      rows: all(selector).length + kept.length + goneFrom(rowsOf(selector)).length,
      elements: document.getElementsByTagName("*").length,
      size: document.documentElement.textContent.length,
    }),

    // Returns whether there was further to go.
    scroll: (selector) => {
      scroller = scrollerOf(all(selector).at(-1));
      noteAction(selector, "scroll");
      const from = scroller.scrollTop;
      scroller.scrollBy({ top: Math.min(scroller.clientHeight, innerHeight) * 0.9, behavior: "instant" });
      if (scroller.scrollTop > from) return true;
      // A list that is shorter than the window would never hear of scrolling.
      (scroller === document.scrollingElement ? document : scroller).dispatchEvent(new Event("scroll", { bubbles: true }));
      return false;
    },

    click: (wanted, selector) => {
      const isUsable = (one) => one.checkVisibility() && !one.disabled && one.ariaDisabled !== "true";
      const words = wanted.toLowerCase().replace(/\P{L}+$/u, "") || wanted;
      const labelOf = (one) => textOf(one).toLowerCase();
      const isCalledSo = (one) => one.childElementCount < 4 && labelOf(one).replace(/\P{L}+$/u, "") === words;
      const button =
        all(wanted).findLast(isUsable) ??
        all("a, button, input, div, span, p, li").filter(isCalledSo).findLast(isUsable) ??
        all("button, [role=button]").filter((one) => labelOf(one).startsWith(words)).findLast(isUsable);
      if (button) noteAction(selector, "click");
      button?.scrollIntoView({ block: "center", behavior: "instant" });
      button?.click();
      return Boolean(button);
    },

    html: (selector, fetchedUrl) => {
      noteAction(selector, "");
      const shown = linksOf(before), isByLink = shown.size === before.length;
      const isNew = (row) => !(isByLink && row.link) || (!shown.has(row.link) && shown.add(row.link));
      all(selector)[0]?.insertAdjacentHTML("beforebegin", kept.filter(isNew).map((row) => row.html).join(""));
      // A page may have given itself another address, from which its links then start.
      if (document.baseURI.split(/[?#]/)[0] !== fetchedUrl.split(/[?#]/)[0]) {
        document.head?.prepend(Object.assign(document.createElement("base"), { href: document.baseURI }));
      }
      // With scripts on, what is in these was never shown. The rules' parser would take it for content.
      for (const one of all("noscript")) one.remove();
      return (document.doctype ? "<!DOCTYPE html>\n" : "") + document.documentElement.outerHTML;
    },
  };
})();
