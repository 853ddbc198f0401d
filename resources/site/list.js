// Fills the list from the shop's API: once, on scrolling to its end, or on a click.
const list = document.querySelector(".books"), button = document.querySelector("button"), way = document.body.dataset.way;
let page = 0, isLoading = false, hasEnded = false;

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

async function loadMore() {
  if (isLoading || hasEnded) return;
  isLoading = true;
  const { books } = await (await fetch(`/api/books?page=${++page}`)).json();
  for (const book of books) {
    const title = element("h3", {}, element("a", { href: `/books/${book.code}.html` }, book.title));
    list.append(element("li", { className: "book" }, title, element("span", { className: "price" }, book.price)));
  }
  [isLoading, hasEnded] = [false, books.length === 0];
  button.hidden = way !== "click" || hasEnded;
}

button.addEventListener("click", loadMore);
addEventListener("scroll", () => way === "scroll" && innerHeight + scrollY >= document.body.offsetHeight - 50 && loadMore());
loadMore();
