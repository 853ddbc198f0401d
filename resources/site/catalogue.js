// Redraws the list on a click. The address stays as it is, and the shop answers with markup.
const catalogue = document.querySelector("#catalogue");
let page = 1;

catalogue.addEventListener("click", async ({ target }) => {
  if (!target.matches(".pager button")) return;
  page += target.matches(".next") ? 1 : -1;
  for (const button of catalogue.querySelectorAll("button")) button.disabled = true;
  const reply = await fetch("/catalogue/", { method: "POST", body: new URLSearchParams({ page }) });
  catalogue.innerHTML = await reply.text();
});
