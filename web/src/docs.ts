import type { SwaggerUIBundle } from "swagger-ui-dist";
// @ts-expect-error The package's types cover only its main entry, which needs Node.
import bundle from "swagger-ui-dist/swagger-ui-bundle.js";
import "swagger-ui-dist/swagger-ui.css";

// Left on, the validator would send the document to swagger.io.
(bundle as SwaggerUIBundle)({ url: "/openapi.json", dom_id: "#root", validatorUrl: null });
