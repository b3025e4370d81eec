import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { type ApiError, route } from "../../api";
import { Empty, Notice } from "../../components/basics";
import { useDebounced } from "../../debounce";
import { useLive } from "../../live";
import { type Scope, useMay } from "../access";
import { isRepeatedClick, type Outcome, outcomeInWords, reportOutcome, sendChange, WAITING } from "./sending";

/** How long a plan that has changed by itself cannot be confirmed, lest a click that was meant for the old one does so. */
const READING_MS = 1500;

interface Props<Plan> {
  /** The label of the button that opens the dialog, and of the one that confirms. */
  verb: string;
  title: string;
  scope: Scope;
  /** A route that takes `dry_run` and `plan`. */
  path: string;
  body: object;
  /** What the user must settle in the form before there is a plan to ask for. */
  unmet?: string;
  /** Renders the dry run's reply. The user can confirm only while the reply for the current `body` is shown. */
  show: (plan: Plan) => ComponentChildren;
  changesNothing?: (plan: Plan) => boolean;
  /** The form fields from which the caller builds `body`. */
  children?: ComponentChildren;
  onOpen?: () => void;
}

/** Whether the digest has changed while the request stayed the same, and whether that was only a moment ago. */
function usePlanChanges(asked: string, digest: string | undefined): { hasChanged: boolean; isUnread: boolean } {
  const seen = useRef({ asked, digest, changes: 0 });
  if (seen.current.asked !== asked) seen.current = { asked, digest: undefined, changes: 0 };
  if (digest && digest !== seen.current.digest) {
    if (seen.current.digest) seen.current.changes++;
    seen.current.digest = digest;
  }
  const { changes } = seen.current;
  const readChanges = useDebounced(changes, READING_MS);
  return { hasChanged: changes > 0, isUnread: changes > 0 && readChanges !== changes };
}

function Dialog<Plan>({
  verb,
  title,
  path,
  body,
  unmet,
  show,
  changesNothing,
  children,
  onClose,
}: Props<Plan> & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);

  /** The plan that was confirmed stays on show while the answer is awaited, and if none comes. */
  const [sent, setSent] = useState<{ plan: Plan; unanswered?: ApiError }>();
  const [refusal, setRefusal] = useState<ApiError>();
  const awaited = useRef<Outcome>();
  useEffect(() => () => void (awaited.current && reportOutcome(title, awaited.current)), []);

  const asked = JSON.stringify(body);
  const isTyping = useDebounced(asked) !== asked;
  const { data: plan, error } = useLive<Plan & { plan?: string }>(
    sent || unmet || isTyping ? undefined : `${path}?dry_run=true`,
    {
      body,
      showsOwnFailure: true,
    },
  );
  const { hasChanged, isUnread } = usePlanChanges(asked, plan?.plan);
  const ready = plan !== undefined && !error && !isUnread && !changesNothing?.(plan);

  const confirm = async (event: Event) => {
    event.preventDefault();
    if (!ready || awaited.current) return;
    setRefusal(undefined);
    setSent({ plan });
    awaited.current = sendChange(plan.plan ? path + route`?plan=${plan.plan}` : path, body);
    const failure = await awaited.current;
    awaited.current = undefined;
    if (!failure) return dialog.current?.close();
    if (failure.leavesOutcomeUnknown) return setSent({ plan, unanswered: failure });
    setSent(undefined);
    setRefusal(failure);
  };
  const shown = sent?.plan ?? plan;
  const wasOvertaken = refusal?.code === "plan_changed";
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form onSubmit={confirm} onInput={() => setRefusal(undefined)}>
        <h2 id={id}>{title}</h2>
        {children && (
          <fieldset class="tools" disabled={Boolean(sent)}>
            {children}
          </fieldset>
        )}
        <div class="plan" aria-live="polite">
          {sent?.unanswered && <Notice tone="bad">{outcomeInWords(sent.unanswered)}</Notice>}
          {!sent && (hasChanged || wasOvertaken) && (
            <Notice tone="warn">
              {`${wasOvertaken ? "It was not done: the" : "The"} cluster has changed, and so has the plan. Read it again before you confirm.`}
            </Notice>
          )}
          <Notice tone="bad">{error?.message ?? (wasOvertaken ? "" : (refusal?.message ?? ""))}</Notice>
          {!error && (shown === undefined ? <Empty>{unmet ?? "Planning…"}</Empty> : show(shown))}
        </div>
        <footer class="tools">
          <span class="hint">{!sent ? "Nothing has changed yet." : !sent.unanswered && WAITING}</span>
          <button type="button" onClick={() => dialog.current?.close()}>
            {sent ? "Close" : "Cancel"}
          </button>
          <button
            type="submit"
            class="primary"
            disabled={!ready}
            onClick={(event) => isRepeatedClick(event) && event.preventDefault()}
          >
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** A button for a change, which first shows what the server would do, and then has it do exactly that or nothing. */
export function DryRunButton<Plan>(props: Props<Plan>) {
  const [open, setOpen] = useState(false);
  if (!useMay(props.scope)) return null;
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
