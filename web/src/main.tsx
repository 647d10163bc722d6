import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/overlays.css";
import "./ui/layout.css";
import "./ui/lists.css";
import "./ui/states.css";
import "./ui/marks.css";
import { queries } from "./api/queries";
import { App } from "./shell/App";
import { showTheme } from "./ui/theme";

showTheme();
createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
