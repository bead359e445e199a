"use strict";
const form = document.getElementById("filters");

function applyFilters() {
  const chosen = new FormData(form);
  const findings = [...document.querySelectorAll("article")];
  for (const finding of findings) {
    finding.hidden = !["severity", "status"].every((name) => chosen.getAll(name).includes(finding.dataset[name]));
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !group.querySelector("article:not([hidden])");
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  form.elements.shown.value = shown < findings.length ? `Showing ${shown} of ${findings.length}` : "";
}

if (form) {
  form.hidden = false;
  form.addEventListener("change", applyFilters);
  // A browser restores the switches when the reader comes back to the page.
  addEventListener("pageshow", applyFilters);
  for (const link of document.querySelectorAll(".grid a")) {
    link.addEventListener("click", () => {
      if (document.querySelector(link.hash).hidden) {
        form.reset();
        applyFilters();
      }
    });
  }
}
