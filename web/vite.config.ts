import { defineConfig } from "vite";

export default defineConfig({
  resolve: { alias: { entities: "/src/markdown/entities.ts" } },
  build: {
    outDir: "../services/gateway/hearth_gateway/static",
    emptyOutDir: true,
    assetsInlineLimit: 0, // the security policy takes no font from a data: address
    chunkSizeWarningLimit: 2000, // Swagger UI, which only /docs loads
    rolldownOptions: {
      input: ["index.html", "docs.html"],
      checks: { moduleLevelDirective: false }, // "use client", which only matters to a server that renders
    },
  },
});
