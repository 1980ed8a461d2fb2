// A set-up link carries its token after the #, which a browser sends to no server.

import { $ } from "./api.js";
import "./forms.js";

function takeToken() {
  if (!location.hash) return;
  $("#set-up").dataset.token = location.hash.slice(1);
  history.replaceState(null, "", "/login");
  $("#log-in").hidden = $("#not-set-up").hidden = true;
  $("#set-up").hidden = false;
  $("#set-up input").focus();
}

takeToken();
addEventListener("hashchange", takeToken);
