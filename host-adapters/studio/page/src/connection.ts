import { deliverPreview } from "./previews/feed";
import type { Request, Topics } from "./protocol";
import { update } from "./store";

const mostRequestBytes = 1 << 20;
const retryMilliseconds = 2000;

let socket: WebSocket | undefined;
let readyIsOwed = false;
const openListeners = new Set<() => void>();

/** Gives the function that stops listening. */
export function onEachOpening(listener: () => void): () => void {
  openListeners.add(listener);
  return () => void openListeners.delete(listener);
}

export function send(request: Request): void {
  const text = JSON.stringify(request);
  if (new Blob([text]).size > mostRequestBytes) {
    update({ refusal: "This edit is larger than 1 MiB. Make it in the file instead." });
  } else if (socket?.readyState === WebSocket.OPEN) {
    socket.send(text);
  }
}

// A hidden page gets no animation frames, and so no more previews.
function askForMoreOnceDrawn(): void {
  if (readyIsOwed) return;
  readyIsOwed = true;
  requestAnimationFrame(() => {
    readyIsOwed = false;
    send({ do: "ready" });
  });
}

function receive({ data }: MessageEvent<string | ArrayBuffer>): void {
  if (typeof data === "string") {
    const message = JSON.parse(data) as { topic: keyof Topics; data: unknown };
    update({ [message.topic]: message.data });
  } else {
    askForMoreOnceDrawn();
    deliverPreview(data);
  }
}

export function connect(): void {
  // The token is part of the page's own address.
  const address = new URL("socket", location.href);
  address.protocol = "ws:";
  socket = new WebSocket(address);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    update({ connection: "open" });
    for (const listener of openListeners) listener();
  };
  socket.onmessage = receive;
  socket.onclose = () => {
    update({ connection: "lost" });
    setTimeout(connect, retryMilliseconds);
  };
}
