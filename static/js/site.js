// What every page does.

import { localise } from "./dom.js";

const root = document.documentElement;

document.getElementById("theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});

document.addEventListener("click", (event) => {
  const { copy, confirm: question } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (copy) {
    const field = document.getElementById(copy);
    field.select();
    navigator.clipboard?.writeText(field.value).then(() => (event.target.textContent = "Copied"));
  }
});

for (const link of document.querySelectorAll(".top nav a")) {
  if (link.pathname.split("/")[1] === location.pathname.split("/")[1]) link.ariaCurrent = "page";
}
for (const link of document.querySelectorAll(".crumbs > a")) {
  if (link.pathname === location.pathname) link.ariaCurrent = "page";
}
localise(document);
