// Sends chosen or dropped files a few at a time, and large ones in pieces, so that any number of any size go through.
const PIECE_BYTES = 8 * 1024 * 1024;
const PIECES_A_REQUEST = 80; // the server takes a hundred
const ATTEMPTS = 4;

const form = document.getElementById("drop");
const sending = document.getElementById("sending");
const errorNote = document.getElementById("send-error");
const pickers = form.querySelectorAll("input[type=file]");
let busy = false;

function* batchesOf(files) {
  let batch = [], size = 0;
  for (const { file, path } of files) {
    for (let offset = 0; offset === 0 || offset < file.size; offset += PIECE_BYTES) {
      const blob = file.slice(offset, offset + PIECE_BYTES);
      if (batch.length === PIECES_A_REQUEST || size + blob.size > PIECE_BYTES) {
        yield batch;
        batch = [], size = 0;
      }
      batch.push({ blob, path, offset });
      size += blob.size;
    }
  }
  yield batch;
}

async function post(body) {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const reply = await fetch(form.action, { method: "POST", body }).catch(() => null);
    if (reply && reply.status < 500) {
      const answer = await reply.json().catch(() => ({}));
      if (answer.upload) return answer;
      throw new Error(answer.error ?? interpolate(gettext("The site refused the files (%(status)s). Reload the page, and try again."), { status: reply.status }, true));
    }
    await new Promise((resume) => setTimeout(resume, 1000 * attempt));
  }
  throw new Error(gettext("The site is not answering, or a file could not be read. Nothing was imported: try again."));
}

function say(text, done, total) {
  const bar = sending.querySelector("progress");
  sending.hidden = false;
  sending.querySelector("p").textContent = text;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

async function send(gather) {
  if (busy) return;
  busy = errorNote.hidden = true;
  try {
    say(gettext("Looking through the files…"));
    sending.scrollIntoView({ block: "nearest" });
    const files = (await gather()).filter(({ path }) => !/(^|\/)\./.test(path));
    const total = files.reduce((sum, { file }) => sum + file.size, 0);
    let upload = form.elements.upload?.value, done = 0, first = true;
    const fields = () => {
      const body = new FormData(form);
      if (upload) body.set("upload", upload);
      return body;
    };
    for (const batch of batchesOf(files)) {
      const count = files.length.toLocaleString(document.documentElement.lang);
      say(interpolate(ngettext("Sending %(count)s file…", "Sending %(count)s files…", files.length), { count }, true), done, total);
      const body = fields();
      if (first) body.set("first", "yes"); // what an earlier attempt left is dropped
      first = false;
      for (const { blob, path, offset } of batch) {
        body.append("piece", blob, "piece");
        body.append("path", path);
        body.append("offset", offset);
        done += blob.size;
      }
      ({ upload } = await post(body));
    }
    say(gettext("Reading…"));
    const last = fields();
    last.set("last", "yes");
    const { next } = await post(last);
    busy = false;
    location.assign(next);
  } catch (error) {
    errorNote.textContent = error.message;
    busy = errorNote.hidden = false;
  }
  sending.hidden = true;
  for (const picker of pickers) picker.value = "";
}

async function filesIn(entry) {
  const promised = (call) => new Promise((resolve, reject) => call(resolve, reject));
  if (entry.isFile) return [{ file: await promised(entry.file.bind(entry)), path: entry.fullPath }];
  const reader = entry.createReader(), found = [];
  // A folder gives its entries a hundred at a time.
  for (let some; (some = await promised(reader.readEntries.bind(reader))).length; ) {
    found.push(await Promise.all(some.map(filesIn)));
  }
  return found.flat(2);
}

form.addEventListener("change", ({ target }) => {
  if (target.files?.length) send(() => [...target.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  // The dropped items can be read only until this handler returns.
  const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  if (!dropped.length) return;
  event.preventDefault();
  const files = ([entry, file]) => (entry ? filesIn(entry) : [{ file, path: file.name }]);
  send(async () => (await Promise.all(dropped.map(files))).flat());
});
addEventListener("beforeunload", (event) => busy && event.preventDefault());
