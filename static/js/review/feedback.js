// Under a report: mark it right or wrong, say why, and send it for review.

import { api } from "../api.js";

const STATES = { approved: "Reviewed. See “Review settings” for the reviewer's verdict.", dropped: "Dropped from review." };

class ReportFeedback extends HTMLElement {
  #mark = null;
  #turn = Promise.resolve();

  connectedCallback() {
    const reason = this.querySelector("input");
    const save = () => this.#call("POST", this.#mark, { reason: reason.value });
    for (const button of this.querySelectorAll("[data-mark]")) {
      button.onclick = (event) => {
        event.stopPropagation(); // or the page would take the focus away again
        [this.#mark, reason.hidden] = [button.dataset.mark, false];
        save();
        reason.focus();
      };
    }
    reason.onchange = save;
    reason.onkeydown = ({ key }) => ["Enter", "Escape"].includes(key) && reason.blur();
    this.querySelector("[data-send]")?.addEventListener("click", () => this.#call("POST", "review"));
    this.#call("GET", "feedback").then((feedback) => {
      [reason.value, this.inert] = [feedback?.reason ?? "", false];
      if (feedback && feedback.right !== null) [this.#mark, reason.hidden] = [feedback.right ? "right" : "wrong", false];
    });
  }

  /** One at a time, so that the last thing said is what is stored. */
  #call(method, verb, body) {
    this.#turn = this.#turn
      .then(() => api(method, `/runs/${this.dataset.for}/${verb}`, body))
      .then((feedback) => this.#show(feedback, method === "POST"))
      .catch((error) => this.#say(`Not saved: ${error.message}`));
    return this.#turn;
  }

  #show(feedback, saved) {
    const { right, review } = feedback;
    for (const button of this.querySelectorAll("[data-mark]")) button.ariaPressed = String(right === (button.dataset.mark === "right"));
    this.querySelector("[data-send]")?.toggleAttribute("hidden", Boolean(review));
    this.#say([saved && "Saved.", review && (STATES[review] ?? "In the review queue.")].filter(Boolean).join(" "));
    return feedback;
  }

  #say(text) {
    this.querySelector("[role=status]").textContent = text;
  }
}

customElements.define("report-feedback", ReportFeedback);
