import { useContext } from "preact/hooks";
import { Badge, Card, Notice, Search } from "../components/basics";
import { Table } from "../components/Table";
import { clock, count } from "../format";
import { useLive } from "../live";
import { useSearch } from "../search";
import type { AuditEntry } from "../views";
import { Heading, LoadingOrError, ServerStatus } from "./frame";

const MAX_ENTRIES = 2000;

function Entries() {
  const live = useLive<AuditEntry[]>(`audit?limit=${MAX_ENTRIES}`);
  const search = useSearch();
  if (!live.data) return <LoadingOrError live={live} />;
  return (
    <Card title="Changes and refusals" tools={<Search label="Any words" {...search.field} />}>
      <Table
        label="Audit"
        rows={search.filter(live.data, Object.values)}
        pageSize={30}
        paging={search.paging}
        empty="No entries."
        columns={[
          { title: "Time", cell: (entry) => clock(entry.time) },
          { title: "Token", cell: (entry) => entry.token ?? "–" },
          { title: "From", cell: (entry) => entry.address, look: "minor" },
          { title: "Project", cell: (entry) => entry.project ?? "–", look: "minor" },
          { title: "Outcome", cell: (entry) => <Badge>{entry.outcome}</Badge> },
          {
            title: "Request",
            cell: (entry) => (
              <>
                <code>{entry.action.replace("/api/v1/", "")}</code> {entry.reason}
              </>
            ),
            look: "wide minor",
          },
        ]}
      />
      {live.data.length === MAX_ENTRIES && (
        <p class="hint">
          Only the last {count(MAX_ENTRIES)} are here. <code>berth audit</code> lists older ones.
        </p>
      )}
    </Card>
  );
}

export function AuditPage() {
  const status = useContext(ServerStatus);
  return (
    <>
      <Heading title="Audit" />
      {status?.access === "admin" ? (
        <Entries />
      ) : (
        status && <Notice tone="plain">Only an admin token can read the audit log.</Notice>
      )}
    </>
  );
}
