// Tells the server what the page shows, and hands on what is new. It reconnects by itself.

import { $ } from "./dom.js";

const REPEAT_MS = 10_000;
const RECONNECT_MS = 1000;
const FORBIDDEN = 4403;

/** Returns the function to call when what the page shows has changed. */
export function connect(path, showing, onUpdate) {
  let socket;
  const tell = () => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(showing()));

  function open() {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${path}`);
    socket.onopen = tell;
    socket.onmessage = ({ data }) => {
      $("#connection").hidden = true;
      onUpdate(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      if (code === FORBIDDEN) return location.reload();
      $("#connection").hidden = false;
      setTimeout(open, RECONNECT_MS);
    };
  }

  open();
  setInterval(tell, REPEAT_MS);
  return tell;
}
