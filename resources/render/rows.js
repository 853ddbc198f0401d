// The rows of the page's list, and those that the page has dropped: a long list may hold only the rows in view, and a
// button may put new rows in place of the old.

const GRID = "[role=grid], [role=treegrid], [role=table]";
const boxOf = (element) => element.getBoundingClientRect();
const isHeading = (row) => Boolean(row.querySelector("th, [role=columnheader]")) && !row.querySelector("td, [role=gridcell], [role=cell]");

const scrolls = (one) => one.scrollHeight > one.clientHeight + 4 && /auto|scroll/.test(styleOf(one).overflowY);
const isPage = (element) => element === element.ownerDocument.scrollingElement;
const scrollerOf = (row) => {
  for (let element = row && parentOf(row); element; element = parentOf(element)) {
    const page = element.ownerDocument.scrollingElement;
    if (element !== element.ownerDocument.documentElement && scrolls(element)) return element;
    if (element === element.ownerDocument.documentElement && page?.scrollHeight > page?.clientHeight + 4) return page;
  }
  const page = document.scrollingElement ?? document.documentElement;
  if (row || page.scrollHeight > page.clientHeight + 4) return page;
  return everywhere("*").filter(scrolls).sort((one, other) => other.clientHeight - one.clientHeight)[0] ?? page;
};
const screenOf = (element) => Math.min(element.clientHeight, innerHeight);

let scroller = null;
const isFixed = (row) => {
  let outer = row;
  while (outer && outer !== scroller) outer = parentOf(outer);
  return isHeading(row) || (scroller && !outer) || /sticky|fixed/.test(styleOf(row).position);
};

// Returns the rows that are in the page now. Their places count from the top of what scrolls.
const drawnRows = (selector) => {
  const matches = all(selector), { parts, omitted } = findParts(matches);
  const elements = matches.filter((row) => !omitted.has(row));
  const origin = !scroller ? 0 : (isPage(scroller) ? 0 : boxOf(scroller).top) - scroller.scrollTop;
  const rows = elements.map((element) => {
    const text = [element, ...(parts.get(element) ?? [])].map(textOf).join(""), link = linkOf(element);
    const box = boxOf(element.getClientRects().length ? element : (element.firstElementChild ?? element));
    return {
      element,
      parts,
      link,
      content: text || element.innerHTML || element.outerHTML,
      isBlank: !text && !link && !element.matches("img, :has(img)"),
      index: indexOf(element),
      top: box.top - origin,
      left: Math.round(box.left),
      height: box.height,
    };
  });
  // Numbers that several rows share tell nothing.
  const indexes = new Set(rows.map((row) => row.index));
  if (indexes.size < rows.length || indexes.has(0)) for (const row of rows) row.index = 0;
  return rows;
};
const movingRows = (selector) => drawnRows(selector).filter((row) => !isFixed(row.element));
const identityOf = (row) => `${row.link} ${row.content}`;
const linksOf = (rows) => new Set(rows.map((row) => row.link).filter(Boolean));
const inOrder = (rows) => rows.toSorted((one, other) => one.index - other.index || (Math.abs(one.top - other.top) > 2 ? one.top - other.top : one.left - other.left));

const newList = () => ({
  replaced: [], // The rows that others have taken the place of.
  seen: [], // All rows since then.
  view: [], // Those of them that were drawn at the last look.
  lookedAt: 0,
  isFromTop: false, // The scrolling has begun at the first row.
  hasClicked: false,
  earlierViews: new Set(),
  hasWrapped: false, // A click has led back to one of those.
});
let list = newList();
const forgetRows = () => ([list, scroller] = [newList(), null]);
const hashOfRows = (rows) => hashOf(rows.map(identityOf).join("\n"));
const isVirtual = () => list.seen.length > list.view.length;
// Looking takes long on a long list, and is needless while that keeps all its rows and has not changed.
const isAsLastSeen = () => list.view.length > 0 && !isVirtual() && changedAt < list.lookedAt;

// Returns the rows that others have replaced. One whose price or age has merely changed is not among them.
const takenAway = (now) => {
  const before = list.view, links = linksOf(now);
  if (!before.length) return [];
  const isByLink = linksOf(before).size === before.length;
  // Scrolling, too, may put quite other rows in the same place.
  const isSwapped = isByLink && links.size === now.length && now[0].index === before[0].index && Math.abs(now[0].top - before[0].top) < 2;
  if (!list.hasClicked) return isSwapped && before.every((row) => !links.has(row.link)) ? list.seen : [];
  if (isByLink) return before.every((row) => links.has(row.link)) ? [] : list.seen.filter((row) => !links.has(row.link));
  const wordsOf = (row) => row.content.replace(/\d+/g, ""), words = new Set(now.map(wordsOf));
  const isOther = now.length <= before.length ? now.some((row, at) => row.content !== before[at].content) : !before.some((row) => words.has(wordsOf(row)));
  return isOther ? list.seen : [];
};

const onlyOnes = (rows, keyOf) => new Map([...Map.groupBy(rows, keyOf)].filter(([, same]) => same.length === 1).map(([key, [row]]) => [key, row]));
const overlap = (one, other) =>
  Math.abs(one.left - other.left) < 3 && Math.abs(one.top + one.height / 2 - other.top - other.height / 2) <= Math.max(one.height, other.height) * 0.45;

// Returns, for each drawn row, the one that it was seen as before: by its number, its content or its place.
const recognise = (now) => {
  if (now[0].index) {
    const byIndex = new Map(list.seen.map((row) => [row.index, row]));
    return new Map(now.map((row) => [row, byIndex.get(row.index)]));
  }
  const byElement = new Map(now.map((row) => [row.element, row])), found = new Map();
  if (list.view.every((old) => byElement.get(old.element)?.content === old.content)) {
    for (const old of list.view) found.set(byElement.get(old.element), old);
  } else {
    const keyOf = linksOf(now).size === now.length ? (row) => row.link : identityOf, earlier = onlyOnes(list.view, keyOf);
    for (const [key, row] of onlyOnes(now, keyOf)) if (earlier.has(key)) found.set(row, earlier.get(key));
  }
  // All rows move when something above them grows. A lone pair of equal rows in other places shows no such thing.
  const shifts = [...found].map(([row, old]) => row.top - old.top).sort((one, other) => one - other);
  const shift = shifts[shifts.length >> 1] ?? 0;
  if (Math.abs(shift) > 1 && found.size === 1 && now.length > 2) found.clear();
  else for (const old of list.seen) old.top += shift;
  const taken = new Set(found.values()), free = list.seen.filter((old) => !taken.has(old));
  for (const row of now.filter((row) => !found.has(row))) {
    const at = free.findIndex((old) => overlap(old, row));
    if (at >= 0) found.set(row, free.splice(at, 1)[0]);
  }
  return found;
};

// Adds the drawn rows to those that have been seen.
const look = (selector) => {
  if (isAsLastSeen()) return;
  const drawn = movingRows(selector);
  if (!drawn.length || (list.hasClicked && (drawn.every((row) => row.isBlank) || hashOfRows(drawn) === hashOfRows(list.view)))) return;
  const taken = takenAway(drawn);
  if (taken.length) {
    list.hasWrapped = list.earlierViews.has(hashOfRows(drawn));
    const rows = list.hasWrapped ? list.seen : taken;
    list.replaced = list.replaced.concat(isVirtual() ? inOrder(rows) : rows);
  }
  if (taken.length || !list.seen.length) list.earlierViews.add(hashOfRows(drawn));
  // Only scrolling makes a list drop rows that still belong to it.
  if (taken.length || !scroller || (list.hasClicked && !isVirtual())) Object.assign(list, { seen: [], view: [] });
  list.lookedAt = performance.now();
  list.isFromTop &&= !taken.length;
  list.hasClicked = false;
  const known = recognise(drawn), hasInner = roots().length > 1;
  list.view = drawn.map((row) => {
    let kept = known.get(row);
    if (!kept) list.seen.push((kept = {}));
    if (row.isBlank && kept.content && !kept.isBlank) return kept; // It is being filled again.
    if (identityOf(kept) !== identityOf(row) || kept.markup !== row.element.innerHTML) {
      kept.markup = row.element.innerHTML;
      kept.plain = copyOf(row.element, { parts: row.parts });
      kept.flat = hasInner ? copyOf(row.element, { parts: row.parts, isFlat: true }) : kept.plain;
    }
    return Object.assign(kept, row, { parts: null });
  });
  inOrder(list.view).forEach((row, at, rows) => (row.following = rows[at + 1] ?? row.following));
  // A row that is gone although it would be in view, between or after the others, was only a stand-in.
  if (scroller && !isBlankInView(drawn)) {
    const view = new Set(list.view), from = Math.max(scroller.scrollTop, inOrder(drawn)[0].top);
    list.seen = list.seen.filter((row) => view.has(row) || row.index || row.top < from || (row.top > scroller.scrollTop + screenOf(scroller) && !isAtEnd()));
  }
};

const isAtEnd = () => scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;

// Tells whether the rows fail to fill the view, as they do until a long list has drawn those that were scrolled to.
const isBlankInView = (rows) => {
  const filled = isVirtual() ? rows.filter((row) => !row.isBlank) : rows;
  if (!scroller || !rows.length) return isVirtual();
  // Some grids keep their rows where they are on the screen, and only change what is in them.
  if (hashOfRows(rows) === hashOfRows(list.view) && rows.every((row, at) => row.height && Math.abs(row.top - list.view[at].top) > 2)) return true;
  const slack = 1.5 * rows[rows.length >> 1].height + 20;
  const first = list.seen.reduce((least, row) => Math.min(least, row.top), rows[0].top);
  const edges = [scroller.scrollTop, scroller.scrollTop + screenOf(scroller)];
  return edges.some((edge) => edge > first + slack && !filled.some((row) => row.top - slack < edge && edge < row.top + row.height + slack));
};

// Returns the places after which rows are missing: two neighbours are apart, and were never drawn together.
const gaps = () => {
  if (!isVirtual()) return [];
  const rows = inOrder(list.seen.filter((row) => !row.isBlank || list.view.includes(row)));
  const isApart = (row, next) => (row.index ? next.index > row.index + 1 : next.top - row.top > 1.5 * row.height + 2);
  return rows.filter((row, at) => rows[at + 1] && isApart(row, rows[at + 1]) && row.following !== rows[at + 1]).map((row) => row.top);
};

// A Next may add its rows to those of the pages before, which have been read.
let earlierPages = [];
const spentRows = (rows) => {
  const isBeginning = (page) => page.length < rows.length && page.every((identity, at) => identity === identityOf(rows[at]));
  return rows.slice(0, earlierPages.find(isBeginning)?.length ?? 0);
};
const turnPage = (selector) => {
  const rows = drawnRows(selector);
  earlierPages = [rows.map(identityOf), spentRows(rows).map(identityOf)];
  forgetRows();
};

// Returns the list's grid if that draws only the columns in view, with the width at which it would draw all.
const narrowGrid = (selector) => {
  const row = all(selector).at(-1), grid = row?.closest(GRID);
  if (!grid) return null;
  const pieces = [row, ...(findParts([row]).parts.get(row) ?? [])];
  const scrollsSideways = (one) => one.scrollWidth > one.clientWidth + 4 && /auto|scroll/.test(styleOf(one).overflowX);
  for (const piece of pieces) {
    let outer = piece;
    while (outer !== grid && !scrollsSideways(outer)) outer = outer.parentElement;
    const drawn = [...piece.children].reduce((sum, cell) => sum + boxOf(cell).width, 0);
    if (scrollsSideways(outer) && piece.childElementCount && drawn < outer.scrollWidth - 60) {
      return { grid, width: grid.offsetWidth + outer.scrollWidth - outer.clientWidth + 50 };
    }
  }
  return null;
};
