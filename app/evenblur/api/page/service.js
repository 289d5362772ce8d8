// Requests to the service, and the curl commands that do the same.
//
// A request is {route, file, options, saveAs}, of which only the route is required.

const BUSY_RETRIES = 5;
const LOST = "The connection to the service was lost. Check the network, and that the service is running.";
const UNREADABLE = "The file can't be read. It may be a folder, or have changed since you chose it.";
const LOCKED = "This service needs its API key. Enter it at the top of the page.";

// The key is kept in memory only, and never shown in a command.
let key = "";

export function useKey(value) {
  key = value;
}

// Its message is written for the user. It has no status if the service didn't answer.
export class ServiceError extends Error {
  constructor({ status, detail }) {
    super(detail);
    this.status = status;
  }
}

function address({ route, options = {} }) {
  const url = new URL(`v1/${route}`, document.baseURI);
  for (const [name, value] of Object.entries(options)) {
    if (value) url.searchParams.set(name, value);
  }
  return url;
}

function authorization() {
  // No key has a control character, and a header can't carry one.
  if (!key || /\p{Cc}/u.test(key)) return {};
  // A header holds bytes, and the service compares them with its key in UTF-8.
  const bytes = Array.from(new TextEncoder().encode(key), (byte) => String.fromCharCode(byte));
  return { Authorization: `Bearer ${bytes.join("")}` };
}

function lost() {
  throw new ServiceError({ detail: LOST });
}

// A browser reports a file that it can't read as it does a network that is down.
async function unsent(file) {
  await file?.slice(0, 1).arrayBuffer().catch(() => {
    throw new ServiceError({ detail: UNREADABLE });
  });
  lost();
}

async function refusal(reply) {
  const { status } = reply;
  if (status === 401) {
    document.dispatchEvent(new Event("unauthorized"));
    return new ServiceError({ status, detail: LOCKED });
  }
  const problem = await reply.json().catch(() => null); // a proxy may answer in another form
  return new ServiceError({ status, detail: problem?.detail ?? `The service answered with error ${status}.` });
}

async function send(request, signal) {
  const { file } = request;
  // The slice has no type of its own, so that no file is mistaken for a form.
  const settings = { method: file ? "POST" : "GET", body: file?.slice(), headers: authorization(), signal };
  for (let attempt = 0; ; attempt++) {
    const reply = await fetch(address(request), settings).catch(() => unsent(file));
    if (reply.ok) return reply;
    if (reply.status !== 503 || attempt === BUSY_RETRIES) throw await refusal(reply);
    const seconds = Number(reply.headers.get("Retry-After")) || 1;
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  }
}

export async function fetchJson(request, signal) {
  return (await send(request, signal)).json().catch(lost);
}

export async function fetchPicture(request, signal) {
  const reply = await send(request, signal);
  return { headers: reply.headers, blob: await reply.blob().catch(lost) };
}

// Hands each frame's line to `onFrame`, and resolves to the summary.
export async function fetchFrames(request, signal, onFrame) {
  const reader = (await send(request, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { done, value } = await reader.read().catch(lost);
    signal.throwIfAborted();
    if (done) lost();
    const texts = (rest + value).split("\n");
    rest = texts.pop();
    for (const line of texts.map((text) => JSON.parse(text))) {
      if (line.error) throw new ServiceError(line.error);
      if (line.best) return line;
      onFrame(line);
    }
  }
}

function quoted(text) {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

// -T streams a file of any size, which --data-binary would hold in memory. -g keeps brackets in its
// name from being read as a pattern, and -f keeps an error from being saved as a picture.
export function curlCommand(request) {
  const { file, saveAs } = request;
  return [
    "curl",
    key && '-H "Authorization: Bearer $EVENBLUR_API_KEY"',
    `-X POST -gT ${quoted(`./${file.name}`)}`,
    quoted(address(request).href),
    saveAs && `-fo ${quoted(saveAs)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
