// Runs a model, and shows its scene, its sliders and its plots.
import { startPlayer } from "../../lagrange-pictures/src/page/player.js";
import { Cancelled, type Engine } from "./engine.ts";
import { find, make, part, wording } from "./page.ts";
import { type Problem, withSettings } from "./protocol.ts";
import type { Sliders } from "./sliders.ts";

/** In ms, before a run shows its progress. */
const PATIENCE = 400;

export class Mover {
  #stopPlayer = startPlayer({ plays: true });
  /** Each counts what has been asked for, so that a late answer is known. */
  #texts = 0;
  #runs = 0;
  #isRead = false;

  constructor(
    private readonly engine: Engine,
    private readonly sliders: Sliders,
    private readonly problem: () => Problem,
  ) {
    part("cancel").onclick = (): void => {
      engine.cancel();
      this.#replace([make("p", { className: "note", textContent: "The run was cancelled." })], "");
    };
  }

  /** For a text that has changed. */
  halt(): void {
    this.#texts++;
    this.#isRead = false;
    this.engine.cancel();
    for (const id of ["player", "sliders", "plots"]) part(id).classList.add("stale");
  }

  /** A new problem plays from its start. */
  clear(): void {
    this.#stopPlayer();
    for (const id of ["player", "sliders", "plots"]) part(id).replaceChildren();
    this.#stopPlayer = startPlayer({ plays: true });
  }

  async run(): Promise<void> {
    const [text, run, bar] = [this.#texts, ++this.#runs, find("#running progress", HTMLProgressElement)];
    const timer = setTimeout(() => (part("running").hidden = false), PATIENCE);
    bar.removeAttribute("value");
    this.#fade();
    try {
      if (!this.#isRead) {
        const written = await this.engine.ask("controls", this.problem());
        if (text !== this.#texts || run !== this.#runs) return;
        this.#isRead = true;
        this.sliders.read(written);
        part("sliders").classList.remove("stale");
      }
      const motion = await this.engine.ask("run", withSettings(this.problem()), (share) => (bar.value = share));
      if (text !== this.#texts) return;
      this.sliders.show(motion);
      this.#replace([make("template", { innerHTML: motion.player }).content], motion.plots);
      if (run !== this.#runs) this.#fade();
    } catch (cause) {
      if (cause instanceof Cancelled || text !== this.#texts) return;
      this.#replace([make("p", { className: "wrong", textContent: wording(cause) })], "");
    } finally {
      clearTimeout(timer);
      if (run === this.#runs) part("running").hidden = true;
    }
  }

  #fade(): void {
    for (const id of ["player", "plots"]) {
      // Layout settles the style, so the delay of the fading begins anew.
      part(id).getBoundingClientRect();
      part(id).classList.add("stale");
    }
  }

  #replace(scene: Node[], plots: string): void {
    const where = this.#stopPlayer();
    part("player").replaceChildren(...scene);
    part("plots").innerHTML = plots;
    for (const id of ["player", "plots"]) part(id).classList.remove("stale");
    this.#stopPlayer = startPlayer(where);
  }
}
