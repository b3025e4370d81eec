// The dashboard and the reports share this script. A page with embedded report data shows that report.

import { render } from "preact";
import { spellOutControls } from "./controls";
import { Dashboard } from "./pages/Dashboard";
import type { PlaceData, ReplayData, SimulationData } from "./reports/data";
import { PlaceReport } from "./reports/PlaceReport";
import { ReplayReport } from "./reports/ReplayReport";
import { SimulationReport } from "./reports/SimulationReport";
import { type SizeData, SizeReport } from "./reports/SizeReport";
import { applyTheme } from "./theme";
import "./style/base.css";
import "./style/frame.css";
import "./style/parts.css";

function Root() {
  const report: PlaceData | SimulationData | ReplayData | SizeData | null = JSON.parse(
    document.getElementById("report")?.textContent ?? "null",
  );
  if (!report) return <Dashboard />;
  if (report.kind === "size") return <SizeReport data={report} />;
  if (report.kind === "replay") return <ReplayReport data={report} />;
  return report.kind === "place" ? <PlaceReport data={report} /> : <SimulationReport data={report} />;
}

applyTheme();
spellOutControls();
render(<Root />, document.getElementById("app") ?? document.body);
