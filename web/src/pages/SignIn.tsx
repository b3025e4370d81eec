import { useEffect, useRef, useState } from "preact/hooks";
import { asApiError, expiryOf, signIn, signOutReason } from "../api";
import { Notice, TopBar } from "../components/basics";

export function SignIn() {
  const field = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState(signOutReason.value);
  useEffect(() => {
    document.title = "Sign in · Berth";
    field.current?.focus();
  }, []);
  const submit = (event: Event) => {
    event.preventDefault();
    setProblem("");
    signIn(field.current?.value.trim() ?? "").catch((caught) => {
      const error = asApiError(caught);
      setProblem(error.status === 401 ? (expiryOf(error) ?? "That is not a token of this server.") : error.message);
    });
  };
  return (
    <>
      <TopBar />
      <main>
        <form class="card sign-in" onSubmit={submit}>
          <h1>Sign in</h1>
          <label for="token">Token</label>
          <input id="token" ref={field} type="password" autocomplete="off" required onInput={() => setProblem("")} />
          <Notice tone="bad">{problem}</Notice>
          <button type="submit" class="primary">
            Sign in
          </button>
          <p class="hint">
            Paste the text of <code>admin.token</code>, from the server's data directory. For one that can only look,
            run <code>berth token create --role read</code>
          </p>
        </form>
      </main>
    </>
  );
}
