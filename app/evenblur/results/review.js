// Marking pictures keep or retake. Each mark is stored before the next picture is shown.

const BATCH = 20;
const MOST = 1000; // the service's limit on a batch
const KEYS = { k: "keep", r: "retake", s: "skip", arrowright: "skip", u: "undo", arrowleft: "undo" };

const dialog = document.querySelector("#review");
const [picture, caption, fault] = ["img", "figcaption", "[role=alert]"].map((part) =>
  dialog.querySelector(part),
);

const queue = []; // the picture that is shown, and those to come
const done = []; // what was marked or skipped, for undoing
const counts = { keep: 0, retake: 0 };
let seen = false; // whether the picture has loaded, and so can be marked

async function ask(path, method = "GET") {
  const address = new URL(path, location.origin + location.pathname); // less any credentials
  const reply = await fetch(address, { method }).catch(() => {
    throw new Error("The service doesn't answer. Try again when it is back.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The service answered with status ${reply.status}.`);
}

async function refill() {
  const skipped = new Set(done.filter(({ label }) => !label).map(({ row }) => row.item));
  const limit = Math.min(skipped.size + BATCH, MOST);
  const { keep, retake, items } = await (await ask(`v1/review?limit=${limit}`)).json();
  Object.assign(counts, { keep, retake });
  queue.push(...items.filter((row) => !skipped.has(row.item)));
}

function showCounts() {
  for (const place of document.querySelectorAll(".marked")) {
    place.textContent = `Marked so far: ${counts.keep} to keep, ${counts.retake} to retake.`;
  }
}

async function show() {
  seen = false;
  picture.hidden = true;
  if (!queue.length) await refill();
  showCounts();
  const [row] = queue;
  if (!row) {
    caption.textContent = "There are no more pictures to mark.";
    return;
  }
  const frame = row.median_frame === null ? "" : `, frame ${row.median_frame}`;
  caption.textContent = row.source + frame;
  picture.src = `v1/items/${row.item}/picture`;
  await picture.decode().catch(() => {
    throw new Error("This picture can't be fetched from its source. Skip it.");
  });
  picture.hidden = false;
  seen = true;
}

function markPath(row) {
  return `v1/items/${row.item}/mark?frame=${row.median_frame ?? 0}`;
}

async function mark(label) {
  if (!seen) return show();
  await ask(`${markPath(queue[0])}&label=${label}`, "PUT");
  counts[label] += 1;
  done.push({ row: queue.shift(), label });
  return show();
}

const ACTIONS = {
  keep: () => mark("keep"),
  retake: () => mark("retake"),
  skip() {
    if (queue.length) done.push({ row: queue.shift() });
    return show();
  },
  async undo() {
    if (!done.length) return;
    const { row, label } = done.at(-1);
    if (label) {
      await ask(markPath(row), "DELETE");
      counts[label] -= 1;
    }
    queue.unshift(done.pop().row);
    await show();
  },
};

// A key that is pressed meanwhile is dropped, since it would mark a picture that nobody has seen.
async function act(action) {
  if (dialog.ariaBusy === "true") return;
  dialog.ariaBusy = "true";
  fault.textContent = "";
  try {
    await action();
  } catch (error) {
    fault.textContent = error.message;
  }
  dialog.ariaBusy = "false";
}

document.querySelector("#start").addEventListener("click", () => {
  dialog.showModal();
  act(show);
});
for (const [name, action] of Object.entries(ACTIONS)) {
  dialog.querySelector(`#${name}`).addEventListener("click", () => act(action));
}
document.addEventListener("keydown", (event) => {
  const action = ACTIONS[KEYS[event.key.toLowerCase()]];
  const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (dialog.open && action && plain) act(action);
});
act(() => refill().then(showCounts));
