// Whether what the page shows is current. It is so only while every request that feeds the page is answered in time.

import type { ApiError } from "./api";
import { Store } from "./store";

const OVERDUE_MS = 5000;

export interface Outage {
  /** When the oldest part of the page was last known to be true. */
  lastSeen: Date;
  reason: string;
}

export const outage = new Store<Outage | undefined>(undefined);

const outages = new Map<Feed, Outage>();

/** One part of a page that is asked for again and again. */
export class Feed {
  private lastSeen = new Date();
  private timer?: ReturnType<typeof setTimeout>;

  asking(): void {
    this.timer = setTimeout(() => this.report("The server does not answer."), OVERDUE_MS);
  }

  answered(error?: ApiError): void {
    if (!error || error.isRefusal) {
      this.lastSeen = new Date();
      this.report(undefined);
    } else {
      this.report(error.status === 0 ? error.message : `The server cannot answer: ${error.message}.`);
    }
  }

  close(): void {
    this.report(undefined);
  }

  private report(reason: string | undefined): void {
    clearTimeout(this.timer);
    if (reason) outages.set(this, { lastSeen: this.lastSeen, reason });
    else outages.delete(this);
    outage.set([...outages.values()].sort((a, b) => a.lastSeen.getTime() - b.lastSeen.getTime())[0]);
  }
}
