// Calls to the service, and the curl command that does the same.

const BUSY_RETRIES = 5;

// The key is kept in memory only, and never shown in a command.
let key = "";

export function useKey(value) {
  key = value;
}

export class ServiceError extends Error {
  constructor({ status, detail }) {
    super(detail);
    this.status = status;
  }
}

function address(route, options = {}) {
  const url = new URL(`v1/${route}`, document.baseURI);
  for (const [name, value] of Object.entries(options)) {
    if (value) url.searchParams.set(name, value);
  }
  return url;
}

export async function call(route, { file, options, signal } = {}) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  // Without a type of its own, so that no file is mistaken for a form.
  const request = { method: file ? "POST" : "GET", body: file?.slice(), headers, signal };
  for (let attempt = 0; ; attempt++) {
    const reply = await fetch(address(route, options), request);
    if (reply.ok) return reply;
    if (reply.status !== 503 || attempt === BUSY_RETRIES) {
      const plain = { status: reply.status, detail: `The service answered ${reply.status}.` };
      throw new ServiceError(await reply.json().catch(() => plain));
    }
    const seconds = Number(reply.headers.get("Retry-After")) || 1;
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  }
}

export async function* jsonLines(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function quoted(text) {
  return /^[\w@./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function curlCommand(route, file, options, output) {
  return [
    "curl",
    key && '-H "Authorization: Bearer $EVENBLUR_API_KEY"',
    `--data-binary ${quoted(`@./${file.name}`)}`,
    quoted(address(route, options).href),
    output && `-o ${output}`,
  ]
    .filter(Boolean)
    .join(" ");
}
