#pragma once

#include <string_view>

namespace render {

// Beside the status page, which loads it by this name.
inline constexpr std::string_view refresh_script_name = "refresh.js";

// A reload would put the browser's error in place of the last figures when the exporter stops.
// The style shows the .stale notice by itself after 45 s, so the page owns up to its age without this script too.
inline constexpr std::string_view refresh_script = R"("use strict";
let refreshedAt = Date.now();
document.documentElement.classList.add("refreshing");

// The message of an error is for the reader.
async function freshPage() {
  const noAnswer = () => Promise.reject(new Error("The exporter does not answer. Check that it is running."));
  const options = { headers: { "X-Requested-With": "refresh" }, signal: AbortSignal.timeout(10000) };
  const response = await fetch(location.origin + location.pathname, options).catch(noAnswer);
  if ([401, 403].includes(response.status)) throw new Error("Your login is no longer accepted. Reload the page to log in again.");
  const page = new DOMParser().parseFromString(await response.text().catch(noAnswer), "text/html");
  if (response.ok && page.querySelector(".stale")) return page;
  throw new Error(`The answer was not this page, and had the status ${response.status}. Reload the page to see it.`);
}

// Only what differs is touched, so the reader keeps the focus, the selection and whatever is unfolded.
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeType != Node.ELEMENT_NODE) return void (shown.nodeValue = fresh.nodeValue);
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name == "open" || value == shown.getAttribute(name)) continue;
    if (value == null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }

  const left = [...shown.childNodes];
  for (const child of [...fresh.childNodes]) {
    // A node with an id finds its twin wherever that is, which brings the two pages back in step.
    const twin = (child.id ? left : left.slice(0, 1)).findIndex((one) => one.nodeName == child.nodeName && one.id == child.id);
    if (twin < 0) {
      shown.insertBefore(child, left[0] ?? null);
      continue;
    }
    left.splice(0, twin).forEach((gone) => gone.remove());
    update(left.shift(), child);
  }
  left.forEach((gone) => gone.remove());
}

async function refresh() {
  if (document.hidden) return;
  try {
    update(document.body, (await freshPage()).body);
    refreshedAt = Date.now();
  } catch ({ message }) {
    const seconds = Math.round((Date.now() - refreshedAt) / 1000);
    const age = seconds < 120 ? `${seconds} seconds` : `${Math.round(seconds / 60)} minutes`;
    document.querySelector(".stale span").textContent = `, ${age} ago. ${message}`;
    document.querySelector(".stale").classList.add("shown");
  }
}

setInterval(refresh, 15000);
document.addEventListener("visibilitychange", refresh);
)";

}  // namespace render
