import type { ComponentChildren } from "preact";
import { useContext, useEffect, useId, useRef, useState } from "preact/hooks";
import { ApiError, messageOf, post } from "../api";
import { Empty, Notice } from "../components/basics";
import { ServerStatus } from "./frame";

interface Props<Plan> {
  /** The label of the button that opens the dialog, and of the one that confirms. */
  verb: string;
  title: string;
  /** A route that takes `dry_run`. */
  path: string;
  body: object;
  /** Renders the dry run's reply. The user can confirm only while the reply for the current `body` is shown. */
  show: (plan: Plan) => ComponentChildren;
  changesNothing?: (plan: Plan) => boolean;
  /** The form fields from which the caller builds `body`. */
  children?: ComponentChildren;
  onOpen?: () => void;
}

function Dialog<Plan>({
  verb,
  title,
  path,
  body,
  show,
  changesNothing,
  children,
  onClose,
}: Props<Plan> & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const asked = JSON.stringify(body);
  const [answer, setAnswer] = useState<{ asked: string; plan?: Plan; problem?: string }>();
  const [acting, setActing] = useState(false);
  const [unsure, setUnsure] = useState(false);
  useEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    let current = true;
    const timer = setTimeout(async () => {
      const outcome = await post<Plan>(`${path}?dry_run=true`, JSON.parse(asked)).then(
        (plan) => ({ plan }),
        (error) => ({ problem: messageOf(error) }),
      );
      if (current) setAnswer({ asked, ...outcome });
    }, 150);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [path, asked]);

  const { plan, problem } = answer?.asked === asked ? answer : { plan: undefined, problem: undefined };
  const ready = plan !== undefined && !changesNothing?.(plan) && !acting;
  const act = async (event: Event) => {
    event.preventDefault();
    if (!ready) return;
    setActing(true);
    await post(path, body).then(
      () => dialog.current?.close(),
      (error) => {
        setAnswer({ asked, problem: messageOf(error) });
        setUnsure(!(error instanceof ApiError) || error.status === 0 || error.status === 504);
      },
    );
    setActing(false);
  };
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form onSubmit={act}>
        <h2 id={id}>{title}</h2>
        {children && <div class="tools">{children}</div>}
        <div class="plan" aria-live="polite">
          {problem ? <Notice tone="bad">{problem}</Notice> : plan === undefined ? <Empty>Planning…</Empty> : show(plan)}
        </div>
        <footer class="tools">
          <span class="hint">
            {unsure ? "It may or may not have been done. Close this, and look." : "Nothing has changed yet."}
          </span>
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="primary" disabled={!ready}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** A button for a change, which first shows what the server would do. A read-only token gets none. */
export function DryRunButton<Plan>(props: Props<Plan>) {
  const [open, setOpen] = useState(false);
  if (useContext(ServerStatus)?.access !== "admin") return null;
  return (
    <>
      <button
        type="button"
        onClick={() => {
          props.onOpen?.();
          setOpen(true);
        }}
      >
        {props.verb}…
      </button>
      {open && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
