// One file's way in: sent once, previewed with each change of the options, and then imported.

import { downloadZip } from "../../vendor/client-zip/index.js";
import { api, ApiError, project } from "../api.js";
import { byId } from "../dom.js";
import { count } from "../format.js";
import { poll } from "../polling.js";
import { attempt } from "../problems.js";
import { findings } from "./findings.js";
import { Options } from "./options.js";

const POLL_MS = 250;
const MEGABYTE = 2 ** 20;

/** Several files, or a folder, travel as one zip, which keeps their paths. */
async function asOne(files) {
  const [{ webkitRelativePath: path }] = files;
  if (files.length === 1 && !path) return files[0];
  const members = files.map((file) => ({ name: file.webkitRelativePath || file.name, input: file }));
  return new File([await downloadZip(members).blob()], path ? path.split("/")[0] : count(files.length, "file"));
}

export class Importer {
  /** Whether the file cannot be read until the project has a knowledge base. */
  needsKb = false;
  #content;
  #options;
  #staged = null;
  #result = null;
  // Counts previews, so that the reply to an earlier one is ignored.
  #turn = 0;
  #importing = null;

  constructor(content) {
    this.#content = content;
    this.#options = new Options(this.#part("form"), () => this.preview());
    const [files, folder] = byId(content).querySelectorAll("input[type=file]");
    for (const input of [files, folder]) input.addEventListener("change", () => this.#send(input, Number(files.dataset.limit)));
    this.#part(".folder").onclick = () => folder.click();
    this.#part(".import").onclick = () => attempt(this.#part(".refusal"), () => this.#import());
    this.#part(".discard").onclick = () => attempt(this.#part(".refusal"), () => this.#discard());
    this.#part("form").onsubmit = (event) => event.preventDefault();
  }

  #part = (selector) => byId(this.#content).querySelector(selector);
  #memory = () => `${project}${this.#content}`;
  #path = () => `${project}uploads/${this.#staged.id}/`;

  /** Takes up the file that this tab was previewing before a reload. */
  resume() {
    const id = Number(sessionStorage.getItem(this.#memory()));
    return poll(async () => {
      const staged = id && (await api("GET", `${project}uploads/`)).find((file) => file.id === id);
      if (staged && !this.#staged) this.#open(staged);
      return true;
    }, 2000);
  }

  /** An import that does not succeed gives its file back, with the options as they were. */
  follow(jobs) {
    const state = jobs.find(({ id }) => id === this.#importing?.job)?.state;
    if (state !== "failed" && state !== "cancelled") return;
    const { staged } = this.#importing;
    this.#importing = null;
    this.#open(staged);
  }

  async #send(input, limit) {
    const files = [...input.files];
    const [sending, unsent] = [this.#part(".sending"), this.#part(".unsent")];
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (files.length === 0) return;
    if (size > limit) {
      unsent.textContent = `That is ${Math.ceil(size / MEGABYTE)} MB, and an upload can be at most ${limit / MEGABYTE} MB.`;
    } else {
      sending.textContent = `Sending ${count(files.length, "file")}. Keep this page open.`;
      await attempt(unsent, async () => {
        const body = new FormData();
        body.set("content", this.#content);
        const unreadable = { detail: "The browser could not read the files. For a folder, choose “a whole folder”." };
        body.set("file", await asOne(files).catch(() => Promise.reject(new ApiError(400, unreadable))));
        const staged = await api("POST", `${project}uploads/`, body);
        await this.#discard();
        this.#importing = null;
        this.#options.reset();
        this.#open(staged);
      });
      sending.textContent = "";
    }
    input.value = "";
  }

  #open(staged) {
    [this.#staged, this.#result] = [staged, null];
    sessionStorage.setItem(this.#memory(), staged.id);
    this.#part(".name").textContent = staged.name;
    for (const part of [".read-as", ".findings", ".consequence"]) this.#part(part).replaceChildren();
    this.#part(".import").textContent = "Import";
    this.#part("form").hidden = false;
    this.preview();
  }

  #close() {
    this.#turn++;
    this.#staged = null;
    sessionStorage.removeItem(this.#memory());
    this.#part("form").hidden = true;
  }

  async #discard() {
    if (!this.#staged) return;
    const path = this.#path();
    this.#close();
    // One that cannot be reached, or has gone already, is tidied by the server.
    await Promise.allSettled([api("DELETE", path)]);
  }

  async preview() {
    if (!this.#staged) return;
    const turn = ++this.#turn;
    this.#showStep("Waiting");
    this.#part(".import").disabled = true;
    await attempt(this.#part(".refusal"), async () => {
      const { job } = await api("POST", `${this.#path()}preview/`, this.#options.values());
      await poll(async () => turn !== this.#turn || this.#show(await api("GET", `jobs/${job}/`), turn), POLL_MS);
    });
    if (turn === this.#turn) this.#showStep("");
  }

  #showStep(step) {
    this.#part(".step").textContent = step && `${step}…`;
    this.#part("form").ariaBusy = String(Boolean(step));
  }

  /** Returns whether there is nothing more to wait for. */
  #show({ state, step, result, error }, turn) {
    if (turn !== this.#turn) return true;
    if (state === "queued" || state === "running") {
      this.#showStep(step || "Waiting");
      return false;
    }
    this.#result = state === "done" ? result : { error: error ?? "The preview was cancelled.", faults: [] };
    const { format, table, faults, entities, documents, error: refused } = this.#result;
    this.#options.show(this.#result);
    this.#part(".read-as").textContent = format ?? table?.format ?? "";
    this.#part(".findings").replaceChildren(...findings(this.#result));
    const what = refused ? "" : entities ? count(entities, "entity", "entities") : count(documents, "document");
    this.#part(".import").textContent = refused ? "Import" : faults.length ? `Import the rest: ${what}` : `Import ${what}`;
    this.#part(".import").disabled = Boolean(refused);
    const advice = this.needsKb
      ? "This file waits here until the knowledge base is imported."
      : "Nothing has been imported. Change the choices above, or correct the file and choose it again.";
    this.#part(".consequence").textContent = refused ? advice : "Nothing has been imported yet.";
    return true;
  }

  async #import() {
    const [button, staged] = [this.#part(".import"), this.#staged];
    button.disabled = true;
    const body = { ...this.#options.values(), skip_faults: this.#result.faults.length > 0 };
    const { job } = await api("POST", `${this.#path()}import/`, body).finally(() => (button.disabled = false));
    this.#importing = { job, staged };
    this.#close();
    byId(this.#content).scrollIntoView({ block: "nearest" });
  }
}
