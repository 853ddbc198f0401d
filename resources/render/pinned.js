// A grid with pinned columns draws each row in parts, which are put together here.

const ROW = "tr, [role=row]";
const GRID_DEPTH = 8;

// Returns the other parts of each row, and all that are such parts. A row is its largest part among these elements.
const findParts = (preferred) => {
  const wanted = new Set(preferred), found = { parts: new Map(), omitted: new Set() };
  const mainFirst = (one, other) => wanted.has(other) - wanted.has(one) || other.childElementCount - one.childElementCount;
  for (const grid of everywhere(GRID)) {
    const own = [...grid.querySelectorAll(`[aria-rowindex]:is(${ROW})`)].filter((row) => row.closest(GRID) === grid);
    for (const group of Map.groupBy(own, indexOf).values()) {
      const [main, ...others] = group.sort(mainFirst);
      for (const row of others) if (row.parentNode !== main.parentNode && (!row.childElementCount || isLevel(main, row))) addPart(found, main, row);
    }
  }
  const joined = new Set();
  for (const group of Map.groupBy(everywhere(`:is(${ROW}):not([aria-rowindex])`).filter(rowKeyOf), rowKeyOf).values()) {
    const [main, ...others] = group.sort(mainFirst);
    for (const row of others.slice(0, 2).filter((one) => touches(main, one))) {
      if (liesOver(main, row)) fillCells(found, main, row);
      else addPart(found, main, row);
      if (!liesOver(main, row) && !joined.has(row.parentNode)) joinHeadings(found, main, row);
      joined.add(row.parentNode);
    }
  }
  return found;
};

const addPart = ({ parts, omitted }, element, part) => {
  parts.set(element, [...(parts.get(element) ?? []), part]);
  omitted.add(part);
};
const isLevel = (row, other) => Math.abs(boxOf(other).top - boxOf(row).top) < boxOf(row).height / 2;

// Without ARIA's numbers, the parts have the same key, and touch. One may be scrolled a moment after the other.
const rowKeyOf = (row) => [...row.attributes].find(({ name }) => /(?<!tab)index$|key$|.id$|-row$/.test(name))?.value;
const touches = (row, part) => {
  if (row.parentNode.contains(part) || part.parentNode.contains(row) || !part.childElementCount || !gridAround(row, part)) return false;
  const [one, two, rows, parts] = [row, part, parentOf(row), parentOf(part)].map(boxOf);
  const isAlike = Math.abs(one.height - two.height) < 2 && Math.abs(rows.height - parts.height) < 2 && Math.abs(rows.top - parts.top) < rows.height - 2;
  return isAlike && isShown(row) && isShown(part) && two.left < one.right + 4 && one.left < two.right + 4;
};
const gridAround = (row, part) => {
  let grid = row;
  for (let level = 0; grid && level < GRID_DEPTH && !grid.contains(part); level++) grid = grid.parentElement;
  return grid?.contains(part) && grid.localName !== "body" ? grid : null;
};
const liesOver = (row, part) => boxOf(part).right > boxOf(row).left + 4 && boxOf(part).left < boxOf(row).right - 4;

// A part that lies over its row may have the only text of the cells under it.
const fillCells = (found, row, part) => {
  const isOnTheLeft = boxOf(part).left < boxOf(row).left + 4;
  const under = [...row.children].slice(isOnTheLeft ? 0 : -part.childElementCount).slice(0, part.childElementCount);
  under.forEach((cell, at) => !textOf(cell) && textOf(part.children[at]) && found.parts.set(cell, [part.children[at]]));
  found.omitted.add(part);
};

const joinHeadings = (found, row, part) => {
  const isOver = (one, other) => other.childElementCount === one.childElementCount && textOf(other) && Math.abs(boxOf(other.firstElementChild).left - boxOf(one.firstElementChild).left) < 4;
  const [heading, itsPart] = [row, part].map((one) => [...gridAround(row, part).querySelectorAll(ROW)].find((other) => !rowKeyOf(other) && isOver(one, other)));
  if (heading && itsPart) addPart(found, heading, itsPart);
};

// Returns the list's last row. A pinned part of it would be in a box that does not scroll.
const lastRow = (selector) => {
  const matches = all(selector), { omitted } = findParts(matches);
  return matches.findLast((row) => !omitted.has(row));
};
