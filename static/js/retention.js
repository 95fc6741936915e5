// Say how many cases a rule would delete before it is saved.

import { api } from "./api.js";
import { bodyOf, showOn } from "./api_forms.js";
import { $ } from "./dom.js";

const form = $("#retention");
let agreed = false;

form.addEventListener("submit", async (event) => {
  if (agreed) return;
  event.preventDefault();
  try {
    const { expired_cases: count } = await api("POST", "/custody/retention?dry_run=true", bodyOf(form));
    if (count && !confirm(`${count} case${count > 1 ? "s" : ""} will be deleted for good within the hour. Go on?`)) return;
  } catch (error) {
    return showOn(form, error.message);
  }
  agreed = true;
  form.requestSubmit();
  agreed = false;
});
