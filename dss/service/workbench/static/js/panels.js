// Tabs within a view. Each has a URL, and changing tab keeps the page and what was typed in it.

import { $ } from "./dom.js";

/** `onShow(panel)` runs when one comes into view. Gives a function that goes to a panel. */
export function panels(onShow) {
  const tabs = [...document.querySelectorAll(".tabs [data-panel]")];

  function show() {
    const current = tabs.find((tab) => tab.pathname.split("/").pop() === location.pathname.split("/").pop()) ?? tabs[0];
    for (const tab of tabs) {
      tab.ariaCurrent = tab === current ? "page" : null;
      $(`#panel-${tab.dataset.panel}`).hidden = tab !== current;
    }
    onShow(current.dataset.panel);
  }

  function open(panel) {
    const { pathname } = tabs.find((tab) => tab.dataset.panel === panel);
    if (pathname !== location.pathname) history.pushState(null, "", pathname);
    show();
  }

  for (const tab of tabs) {
    tab.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      open(tab.dataset.panel);
    };
  }
  addEventListener("popstate", show);
  queueMicrotask(show);
  return open;
}
